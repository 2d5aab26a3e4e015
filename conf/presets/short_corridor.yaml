presets:
  - set: {gamma: 1.0, eval.sample: true, eval.max_steps: 1000}
