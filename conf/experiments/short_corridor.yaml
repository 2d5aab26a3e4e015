title: The short corridor. The best return, −11.66, needs a random policy
shared: >-
  algo=reinforce env=short_corridor runs=8 episodes=600 eval.every=20 log.every=20 eval.episodes=0
  model.init=[[1.47],[-1.47]] optimizer=sgd
jobs:
  REINFORCE: algo.lr=0.0003
  with a baseline: algo.lr=0.001 algo.baseline=true algo.dual_lr_ratio=100
panels:
  - {kind: curves, metric: eval/exact_return, line: -11.657}
