id: Pendulum-v1
presets:
  - when: {algo: ppo, model: mlp}
    set:
      steps: 99328
      gamma: 0.95
      model.activation: relu
      algo.round: 128
      algo.batch: 128
      algo.lam: 0.9
  - when: {algo: sac, model: mlp}
    set:
      steps: 10000
      gamma: 0.98
      model.hidden: [64, 64]
      algo.batch: 128
      algo.updates: 8
      algo.tau: 0.02
      algo.lr: 0.003
      algo.lr_decay: 0.9
