# TD(λ) or n-step TD; without a policy, SARSA
defaults: [_online, _self_]
loss: td
lam: 0.0
n: 1
view: backward
