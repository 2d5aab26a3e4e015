# Monte Carlo prediction and control
defaults: [_online, _self_]
loss: regression
view: forward
