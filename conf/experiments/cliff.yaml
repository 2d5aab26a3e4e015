title: "The cliff: Q-learning finds the shortest path, and falls off it while exploring"
shared: env=cliff runs=100 log.every=10 eval.every=500 eval.episodes=0
jobs: {Q-learning: algo=q_learning, SARSA: algo=sarsa, Expected SARSA: algo=expected_sarsa}
panels:
  - {kind: curves, metric: train/return, axes: {ylim: [-100, 0]}}
  - {kind: policy, jobs: [Q-learning], axes: {title: "Q-learning (0 up, 1 right, 2 down, 3 left)"}}
  - {kind: policy, jobs: [Expected SARSA], axes: {title: Expected SARSA}}
