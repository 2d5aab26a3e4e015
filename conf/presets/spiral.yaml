presets:
  - set: {gamma: 0.9, features: tabular}
  - when: {learner: online}
    set: {model: spiral, features: tabular}
  # Past this θ the amplitude is 5, and soon after it the numbers overflow.
  - when: {model: spiral}
    set: {optimizer: sgd, algo.lr: 0.01, algo.dual: linear, steps: 10000, diverge_at: 32.19}
