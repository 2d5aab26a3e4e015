# Residual gradient with one sample, which descends the squared TD error
defaults: [_online, _self_]
loss: residual
target: max
