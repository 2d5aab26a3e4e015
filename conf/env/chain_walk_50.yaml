# The same with 50 states
defaults: [chain_walk, _self_]
exploring_starts: true
states: 50
rewarding: [10, 41]
