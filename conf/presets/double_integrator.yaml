presets:
  - set: {gamma: 0.95, features: quadratic}
