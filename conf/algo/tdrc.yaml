# TDC with a regularised second network
defaults: [primal_dual, _self_]
loss: tdrc
kappa: 1.0
