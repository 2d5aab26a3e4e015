# Monte Carlo policy gradient, one update an episode
defaults: [_step_size, _self_]
learner: episodes
loss: reinforce
discounted: true
baseline: false
dual_lr_ratio: 1.0
squash: false
expected: false
