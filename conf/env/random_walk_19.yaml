# Nineteen states, with exits that pay -1 and 1
defaults: [random_walk_5, _self_]
left_reward: -1.0
states: 19
