title: The 1000-state walk by Monte Carlo, on each basis
shared: env=random_walk_1000 algo=mc runs=6 steps=2e6 algo.lr_decay=1
jobs:
  10 groups: features=aggregation algo.lr=0.00015
  Fourier, order 5: features=fourier algo.lr=0.00005
  polynomial, degree 5: features=polynomial algo.lr=0.00005
  8 tilings of 5: features=tiles features.tiles=5 algo.lr=0.00001
  8 Gaussians: features=rbf features.centres=8 algo.lr=0.00005
  Haar, 4 levels: features=wavelet features.levels=4 algo.lr=0.00001
panels:
  - {kind: curves, metric: error/value, log: true}
  - {kind: values}
