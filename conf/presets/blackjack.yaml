id: Blackjack-v1
presets:
  - set: {gamma: 1.0, eval.episodes: 1000}
