title: "The spiral: with a nonlinear model, TD diverges even on-policy"
shared: env=spiral algo.expected=true algo.lr=0.1 steps=1500
jobs:
  TD(0): algo=td
  TD(0.5): algo=td algo.lam=0.5
  TD(0.9): algo=td algo.lam=0.9
  Monte Carlo: algo=mc
  double sampling: algo=msbe
panels:
  - {kind: curves, metric: error/value, axes: {xlabel: expected updates}}
