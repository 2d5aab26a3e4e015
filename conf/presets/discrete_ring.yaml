presets:
  - set: {gamma: 0.9, eval.max_steps: 100}
