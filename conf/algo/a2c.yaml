# Advantage actor-critic, one update a round
defaults: [_on_policy, _self_]
loss: a2c
entropy: 0.0
value_weight: 0.5
max_grad_norm: 0.5
normalise_advantage: false
copies: 8
round: 16
epochs: 1
batch: null
