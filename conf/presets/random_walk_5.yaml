presets:
  - set: {gamma: 1.0}
  - when: {model: linear, learner: online}
    set: {steps: 2000000, algo.lr: 0.01, algo.lr_decay: 1.0}
  - when: {learner: least_squares, job: evaluation}
    set: {steps: 500000}
