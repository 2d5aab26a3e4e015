id: Acrobot-v1
presets:
  - when: {learner: online, model: linear}
    set:
      features: tiles
      features.tiles: 3
      features.tilings: 16
      features.low: [-1, -1, -1, -1, -5, -10]
      features.high: [1, 1, 1, 1, 5, 10]
  - when: {algo: [td, expected_sarsa, true_online_td, q_learning], job: control, model: linear}
    set:
      steps: 2000000
      gamma: 1.0
      algo.lam: 0.8
      algo.lr: 0.01
      algo.lr_decay: 1.0
      algo.epsilon: 0.05
      algo.epsilon_decay: 1.0
  - when: {algo: ppo, model: mlp}
    set:
      steps: 598016
      features: scaled
      features.low: [-1, -1, -1, -1, -4, -8]
      features.high: [1, 1, 1, 1, 4, 8]
      model.activation: relu
      algo.normalise: false
      algo.copies: 16
      algo.epochs: 6
      algo.batch: 512
      algo.lam: 0.9
      algo.entropy: 0.005
      algo.lr: 0.003
  - when: {algo: dqn, model: mlp}
    set:
      steps: 100000
      features: polynomial
      features.degree: 2
      # Narrower than the ranges, so that the inputs are large; that gains about five steps.
      features.low: [-0.4, -0.4, -0.4, -0.4, -0.8, -1.6]
      features.high: [0.4, 0.4, 0.4, 0.4, 0.8, 1.6]
      model.hidden: [64, 64]
      model.activation: silu
      algo.target: double
      algo.dueling: true
      algo.n: 2
      algo.round: 128
      algo.updates: 64
      algo.batch: 128
      algo.target_every: 64
      algo.epsilon_span: 0.1
      algo.epsilon_decay: 0.98
      algo.lr: 0.002
      algo.lr_decay: 1.0
