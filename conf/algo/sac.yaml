# Soft actor-critic, for continuous actions
defaults: [_step_size, _self_]
learner: off_policy
loss: sac
squash: true
dual_lr_ratio: 1.0
batch: 256
replay: 300000
copies: 1
round: 16
updates: 16
warmup: 500
target_every: 1
tau: 0.005
normalise: false
