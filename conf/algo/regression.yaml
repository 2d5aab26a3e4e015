# Supervised learning of the true values, where they are known
defaults: [_online, _self_]
loss: regression
labelled: true
