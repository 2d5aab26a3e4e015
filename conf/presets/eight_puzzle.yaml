presets:
  - set: {gamma: 1.0, eval.time_limit: 100, eval.episodes: 100}
  - when: {learner: online}
    set: {model: mlp, features: afterstates}
