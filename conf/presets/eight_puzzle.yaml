presets:
  - set: {gamma: 1.0, eval.time_limit: 100, eval.episodes: 100}
  - when: {learner: online}
    set: {model: mlp, features: afterstates}
  - when: {algo: q_learning, model: mlp}
    set:
      steps: 2000000
      model.hidden: [128, 64]
      model.activation: relu
      algo.batch: 200
      algo.epsilon: 0.3
      algo.lr: 0.003
      algo.lr_decay: 1.0
