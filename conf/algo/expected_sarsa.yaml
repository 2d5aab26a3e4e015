# SARSA with the mean over next actions as its target
defaults: [td, _self_]
values: q
target: expected
