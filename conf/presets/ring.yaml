presets:
  - set: {gamma: 0.9, features: fourier}
  - when: {features: fourier}
    set: {features.order: 4, features.periodic: true, features.damped: false}
