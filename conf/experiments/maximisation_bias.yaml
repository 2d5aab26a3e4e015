title: Maximisation bias. The best policy goes left 5% of the time
shared: env=maximisation_bias runs=1000 log.every=1 eval.every=300 eval.episodes=0
jobs: {Q-learning: algo=q_learning, double Q-learning: algo=double_q}
panels:
  - {kind: extra_steps, line: 0.05, axes: {ylabel: share of episodes that go left}}
