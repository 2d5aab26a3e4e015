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
  - when: {algo: ppo, model: mlp}
    set:
      steps: 40960
      model.hidden: [32, 32]
      algo.normalise: false
      algo.round: 128
      algo.epochs: 4
      algo.entropy: 0.01
      algo.lr: 0.007
  - when: {algo: a2c, model: mlp}
    set:
      steps: 499712
      model.hidden: [32, 32]
      algo.normalise: false
      algo.normalise_advantage: true
      gamma: 0.995
      algo.lam: 0.97
      algo.round: 64
      algo.entropy: 0.01
      algo.lr: 0.004
  - when: {algo: dqn, model: mlp}
    set:
      steps: 49664
      features.low: [-1.2, -1.5, -0.1, -1.5]
      features.high: [1.2, 1.5, 0.1, 1.5]
      model.hidden: [64, 64]
      gamma: 0.997
      algo.n: 32
      algo.round: 512
      algo.updates: 20
      algo.target_every: 20
      algo.epsilon_decay: 0.7
      algo.lr: 0.005
      algo.lr_decay: 1.0
  - when: {algo: reinforce}
    set: {model: mlp, steps: 200000, algo.discounted: false, algo.baseline: true}
  - when: {algo: reinforce, model: mlp}
    set:
      model.hidden: [32]
      algo.lr: 0.005
      algo.lr_decay: 1.0
