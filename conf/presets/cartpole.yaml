id: CartPole-v1
presets:
  - when: {algo: [lstd, rlstd]}
    set:
      features: polynomial
      features.low: [-2.4, -3.0, -0.21, -3.5]
      features.high: [2.4, 3.0, 0.21, 3.5]
      gamma: 0.95
      algo.ridge: 1.0e-3
      steps: 20000
  - when: {algo: [td, expected_sarsa, true_online_td, q_learning], job: control, model: linear}
    set:
      features.low: [-2.4, -3.0, -0.21, -3.5]
      features.high: [2.4, 3.0, 0.21, 3.5]
      algo.lam: 0.8
      algo.lr: 0.02
      algo.lr_decay: 1.0
      algo.epsilon: 0.2
      algo.epsilon_decay: 1.0
      steps: 1000000
