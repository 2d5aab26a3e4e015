presets:
  - set: {gamma: 1.0, eval.sample: true, eval.max_steps: 1000}
  - when: {algo: reinforce, model: linear}
    set: {optimizer: sgd, episodes: 5000, algo.lr: 0.0005, algo.lr_decay: 1.0}
