id: Taxi-v4
presets:
  - when: {algo: [q_learning, double_q], job: control, model: linear}
    set: {steps: 500000, algo.lr: 0.5, algo.epsilon: 0.3}
