like: chain_walk
presets:
  - when: {features: polynomial}
    set: {features.degree: 4}
