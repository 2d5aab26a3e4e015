# Shared by the actor-critics that learn from their latest round.
defaults: [_step_size, _self_]
learner: on_policy
lam: 0.95
dual_lr_ratio: 1.0
squash: false
normalise: false
normalise_reward: false
normalise_advantage: true
