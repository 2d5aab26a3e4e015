# The same with 20 states, rewarding at the ends
defaults: [chain_walk, _self_]
exploring_starts: true
states: 20
rewarding: [1, 20]
