like: ring
presets:
  - set: {eval.max_steps: 100}
