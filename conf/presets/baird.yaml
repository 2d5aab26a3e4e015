presets:
  - set: {gamma: 0.99, features: own, model.init: [1, 1, 1, 1, 1, 1, 10, 1]}
  - when: {model: linear, features: own}
    set: {algo.lr: 0.01, steps: 20000}
  - when: {algo: [gtd2, tdc, tdrc, primal_dual], model: linear, features: own}
    set: {algo.lr: 0.005, algo.dual_lr_ratio: 10.0}
  - when: {algo: [q_learning, expected_sarsa, double_q], model: linear, features: own}
    set:
      model.init: [[1, 1, 1, 1, 1, 1, 1, 1], [1, 1, 1, 1, 1, 1, 10, 1]]
  - when: {algo: td, model: linear, features: own}
    set: {diverge_at: 1.0e+6}
