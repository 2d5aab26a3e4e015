presets:
  - set: {gamma: 0.95}
  - when: {algo: ppo, model: cnn}
    set:
      steps: 500000
      eval.sample: true
      model.layers: [[16, 3, 2], [32, 3, 2]]
      model.hidden: [64]
      algo.round: 128
      algo.epochs: 3
      algo.entropy: 0.01
      algo.lr: 0.002
