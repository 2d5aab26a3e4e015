# Five states, evaluated for a policy that leans right
defaults: [random_walk_5, _self_]
left_reward: -1.0
right: 0.6
