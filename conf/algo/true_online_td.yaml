# True online TD(λ), or without a policy, true online SARSA(λ)
defaults: [_online, _self_]
loss: true_online_td
lam: 0.8
