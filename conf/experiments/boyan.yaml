title: "Boyan's chain: least squares needs far fewer steps than TD"
shared: env=boyan steps=2000 runs=30
jobs:
  TD(0), α = 0.03: algo=td algo.lr=0.03
  TD(0), α = 0.2: algo=td algo.lr=0.2
  TD(0.8), α = 0.05: algo=td algo.lr=0.05 algo.lam=0.8
  LSTD: algo=lstd
panels:
  - {kind: curves, metric: error/value, log: true}
