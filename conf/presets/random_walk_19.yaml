like: random_walk_5
presets:
  - when: {model: linear, learner: online, job: evaluation}
    set: {algo.lr: 0.02}
  # The Bellman error is nearly flat along the smoothest direction.
  - when: {algo: [msbe, bff, primal_dual, gtd2], model: linear, job: evaluation}
    set: {steps: 10000000, algo.lr: 0.02}
