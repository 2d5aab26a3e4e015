presets:
  - set: {gamma: 0.9}
  - when: {learner: least_squares}
    set: {features: polynomial}
