id: LunarLander-v3
presets:
  - when: {algo: ppo, model: mlp}
    set:
      steps: 598016
      gamma: 0.997
      model.activation: relu
      algo.copies: 16
      algo.epochs: 6
      algo.batch: 512
      algo.lam: 0.97
      algo.entropy: 0.01
      algo.lr: 0.002
