# Emphatic TD(λ)
defaults: [_online, _self_]
loss: etd
lam: 0.0
