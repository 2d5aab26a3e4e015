presets:
  - set: {gamma: 1.0}
  - when: {model: linear, learner: online, job: evaluation}
    set: {steps: 4000000, algo.lr: 0.002, algo.lr_decay: 1.0}
  - when: {model: linear, learner: online, job: evaluation, features: [inverted, dependent]}
    set: {algo.lr: 0.002, algo.lr_decay: 1.0}
  - when: {learner: least_squares, job: evaluation}
    set: {steps: 500000}
  - when: {model: mlp, learner: online, job: evaluation}
    set: {steps: 100000, algo.batch: 50, algo.lr: 0.003, algo.lr_decay: 1.0}
