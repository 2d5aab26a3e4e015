presets:
  - set: {gamma: 0.9, features: action_rows}
