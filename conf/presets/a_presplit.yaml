presets:
  - set: {gamma: 1.0, features: own}
