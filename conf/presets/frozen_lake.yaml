id: FrozenLake-v1
presets:
  - when: {algo: [q_learning, double_q], job: control, model: linear}
    set: {steps: 2000000, algo.lr: 0.05, algo.lr_decay: 1.0, algo.epsilon: 0.5}
