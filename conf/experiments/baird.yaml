title: "Baird's star: off-policy TD diverges, and the gradient methods do not"
shared: env=baird runs=20 steps=5000
jobs: {TD(0): algo=td, double sampling: algo=msbe, GTD2: algo=gtd2, TDC: algo=tdc, TDRC: algo=tdrc}
panels:
  - {kind: curves, metric: error/value, log: true}
  - {kind: curves, metric: error/projected_bellman, log: true}
