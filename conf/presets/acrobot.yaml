id: Acrobot-v1
presets:
  - when: {learner: online, model: linear}
    set: {features: fourier, features.order: 2}
  - when: {algo: [td, expected_sarsa, true_online_td, q_learning], job: control, model: linear}
    set:
      gamma: 1.0
      algo.lam: 0.9
      algo.lr: 0.0005
      algo.lr_decay: 1.0
      algo.epsilon: 0.0
      steps: 1000000
