# A thousand states, with jumps of up to a hundred
defaults: [random_walk_5, _self_]
left_reward: -1.0
states: 1000
jump: 100
