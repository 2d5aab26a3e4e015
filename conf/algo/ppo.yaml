# Proximal policy optimisation with GAE
defaults: [_on_policy, _self_]
loss: ppo
clip: 0.2
entropy: 0.0
value_weight: 0.5
max_grad_norm: 0.5
copies: 8
round: 256
epochs: 10
batch: 256
