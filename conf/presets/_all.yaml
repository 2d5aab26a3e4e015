presets:
  - when: {algo: [dqn, a2c, ppo, npg, sac]}
    set: {model: mlp}
  - when: {algo: [dqn, a2c, ppo, npg, sac, reinforce], image: true}
    set: {model: cnn}
  - when: {algo: [dqn, a2c, ppo, npg, sac], model: [mlp, cnn, custom]}
    set: {steps: 100000}
  - when: {algo: [a2c, ppo, npg]}
    set: {algo.normalise_reward: true}
  - when: {algo: [a2c, ppo, npg], model: mlp}
    set: {algo.normalise: true}
  - when: {algo: [a2c, ppo], model: [mlp, cnn, custom]}
    set: {algo.lr: 0.001, algo.lr_decay: 1.0}
  - when: {algo: [dqn, sac], model: [mlp, cnn, custom]}
    set: {algo.lr: 0.001}
  - when: {algo: [dqn, sac], model: mlp}
    set: {model.hidden: [128, 128], model.activation: relu}
  - when: {algo: sac}
    set: {steps: 20000}
  - when: {algo: npg, expected: true}
    set: {model: linear, algo.kl: 0.0, algo.damping: 0.0, algo.iterations: 50}
