presets:
  - set: {gamma: 1.0, features: aggregation}
  - when: {features: fourier}
    set: {features: fourier, features.order: 5, features.low: [-1], features.high: [999]}
  - when: {features: polynomial}
    set: {features: polynomial, features.degree: 5}
