like: random_walk_5
presets:
  - set: {features: own}
  - when: {model: linear, learner: online, job: evaluation}
    set: {algo.lr: 0.002, algo.lr_decay: 1.0}
