id: CartPole-v1
presets:
  - when: {algo: [lstd, rlstd]}
    set:
      features: polynomial
      features.low: [-2.4, -3.0, -0.21, -3.5]
      features.high: [2.4, 3.0, 0.21, 3.5]
      gamma: 0.95
      algo.ridge: 1.0e-3
      steps: 20000
