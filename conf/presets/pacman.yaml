presets:
  - set: {gamma: 0.9}
  - when: {learner: [online, least_squares, episodes]}
    set: {features: action_rows}
  - when: {learner: online, job: control, model: linear}
    set: {algo.lr: 0.01, algo.lr_decay: 1.0, algo.epsilon: 0.05}
