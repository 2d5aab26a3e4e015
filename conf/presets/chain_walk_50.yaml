like: chain_walk
presets:
  - set: {gamma: 0.8}
  - when: {features: polynomial}
    set: {features.degree: 4}
