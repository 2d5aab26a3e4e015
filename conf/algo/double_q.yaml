# Double Q-learning
defaults: [_online, _self_]
loss: td
values: q
target: double
