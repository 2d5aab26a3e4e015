# Bellman error descent by double sampling
defaults: [_online, _self_]
loss: msbe
target: max
second_sample: branch
