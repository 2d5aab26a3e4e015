title: "The 19-state walk: step size and λ, over the first 10 episodes"
jobs:
  TD(λ): >-
    algo=td env=random_walk_19 episodes=10 log.every=1 runs=100
    grid={algo.lam:[0,0.4,0.8,0.9,0.95,0.975,0.99,1],algo.lr:[0.01,0.02,0.04,0.07,0.1,0.15,0.2,0.3,0.4,0.6,0.8,1]}
panels:
  - kind: sensitivity
    metric: error/value
    x: algo.lr
    lines: algo.lam
    axes: {ylim: [0.15, 0.45], yscale: linear, xscale: linear, ylabel: mean error/value}
