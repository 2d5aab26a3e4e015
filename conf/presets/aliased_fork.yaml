presets:
  - set: {gamma: 1.0, features: own}
  - when: {learner: online, model: linear}
    set: {episodes: 100000, algo.lr: 0.2512, algo.lr_delay: 10.0, algo.lr_power: 0.6}
