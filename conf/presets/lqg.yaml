presets:
  - set: {gamma: 0.9, features: quadratic}
