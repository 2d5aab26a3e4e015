presets:
  - set: {gamma: 0.9, features: own, model.init: 1.0, algo.lr: 0.1, steps: 1000}
