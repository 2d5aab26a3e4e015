# Natural policy gradient
defaults: [_on_policy, _self_]
loss: critic_only
lr: 0.1
kl: 0.01
damping: 0.01
iterations: 10
critic_lr: 0.003
copies: 8
round: 128
epochs: 4
batch: 256
expected: false
