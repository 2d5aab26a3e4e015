presets:
  - set: {gamma: 0.9, features: own, eval.episodes: 0}
