title: The 1000-state walk in 10 groups. TD's fixed point is not the best fit
shared: env=random_walk_1000
jobs: {Monte Carlo: algo=mc, TD(0): algo=td, double sampling: algo=msbe}
panels:
  - {kind: values}
  - {kind: curves, metric: error/value}
