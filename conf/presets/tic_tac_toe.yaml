presets:
  - set: {gamma: 1.0}
