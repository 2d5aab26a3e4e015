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
  - when: {algo: dqn, model: mlp}
    set:
      steps: 120000
      gamma: 0.99
      model.hidden: [64, 64]
      algo.target: double
      algo.dueling: true
      algo.n: 12
      algo.replay: 30000
      algo.round: 128
      algo.updates: 32
      algo.batch: 128
      algo.epsilon_span: 0.1
      algo.epsilon_decay: 1.0
      algo.lr: 0.005
      algo.lr_decay: 1.0
