presets:
  - set: {gamma: 0.9, features: fourier}
  - when: {features: fourier}
    set: {features.order: 4, features.periodic: true, features.damped: false}
  - when: {model: linear, learner: online, job: evaluation}
    set: {steps: 2000000, algo.lr: 0.003, algo.lr_decay: 1.0}
  - when: {algo: regression}
    set: {steps: 50000}
  # A network reads the angle as (1, cos s, sin s).
  - when: {model: mlp}
    set: {features: fourier}
  - when: {model: mlp, features: fourier}
    set: {features.order: 1, features.periodic: true, features.damped: false}
  - when: {model: mlp, learner: online}
    set: {steps: 1000000, algo.batch: 250, algo.lr: 0.005, algo.lr_decay: 1.0}
  # The dual must keep up with the value, or the two circle each other.
  - when: {algo: primal_dual, model: mlp}
    set: {algo.lr: 0.0003, algo.dual_lr_ratio: 16.0}
