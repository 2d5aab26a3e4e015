# TD with a gradient correction
defaults: [primal_dual, _self_]
loss: tdc
