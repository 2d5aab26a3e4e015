id: MountainCar-v0
presets:
  # Values start at 0, above any return, and that optimism does the exploring.
  - when: {algo: [td, expected_sarsa, true_online_td, q_learning], job: control, model: linear}
    set:
      gamma: 1.0
      algo.lam: 0.9
      algo.lr: 0.01
      algo.lr_decay: 1.0
      algo.epsilon: 0.0
      steps: 1000000
