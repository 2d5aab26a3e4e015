presets:
  - set: {gamma: 1.0}
  - when: {learner: online}
    set: {algo.lr: 0.1, episodes: 300}
