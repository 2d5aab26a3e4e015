presets:
  - set: {gamma: 1.0, features: own}
  - when: {model: linear, learner: online, job: evaluation}
    set: {steps: 1000000, algo.lr: 0.02, algo.lr_decay: 1.0}
