id: MountainCar-v0
presets:
  - when: {algo: td, job: control}
    set: {gamma: 1.0, algo.lam: 0.9, algo.lr: 0.01, algo.epsilon: 0.0, steps: 1000000}
