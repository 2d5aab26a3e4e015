like: random_walk_5
presets:
  - set: {features: aggregation}
  - when: {model: linear, features: aggregation, learner: online, job: evaluation}
    set: {steps: 10000000, algo.lr: 0.002, algo.lr_decay: 1.0}
  - when: {algo: mc, model: linear, features: aggregation, job: evaluation}
    set: {algo.lr: 0.00005}
  - when: {features: fourier}
    set: {features.order: 5, features.low: [-1], features.high: [999]}
  - when: {features: polynomial}
    set: {features.degree: 5}
