id: CliffWalking-v1
presets:
  - set: {gamma: 1.0, eval.max_steps: 1000}
  - when: {algo: [td, expected_sarsa, q_learning, double_q], model: linear, job: control}
    set: {algo.lr: 0.5, episodes: 500}
