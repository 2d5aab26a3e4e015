presets:
  - when: {learner: least_squares, job: control}
    set: {algo.solves: 20}
  - when: {algo: dqn}
    set: {algo.warmup: 0, algo.round: 128, algo.updates: 8, algo.batch: 128, steps: 200000}
  - when: {learner: online, job: evaluation, model: mlp, algo: [td, residual, primal_dual, bff]}
    set: {algo.batch: 128, steps: 1000000}
