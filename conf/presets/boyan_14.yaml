like: boyan
presets:
  - set: {gamma: 0.95}
