# Bellman error descent with a second network
defaults: [_online, _self_]
loss: primal_dual
target: max
dual: model
dual_lr_ratio: 1.0
