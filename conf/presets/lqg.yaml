presets:
  - set: {gamma: 0.9, features: quadratic}
  - when: {model: linear, learner: online, job: evaluation}
    set: {steps: 4000000, algo.lr: 0.001, algo.lr_decay: 1.0}
  - when: {learner: least_squares}
    set: {steps: 500000}
  - when: {algo: regression}
    set: {steps: 50000}
