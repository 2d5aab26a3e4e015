title: "The ring: one sample descends the wrong objective"
shared: env=ring runs=5
jobs:
  double sampling: algo=msbe
  one sample: algo=residual
  primal-dual: algo=primal_dual
  borrowing from the future: algo=bff
panels:
  - {kind: curves, metric: error/value, log: true}
  - {kind: values, axes: {xlabel: angle}}
