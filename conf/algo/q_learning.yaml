# Q-learning, with Watkins's traces if lam > 0
defaults: [td, _self_]
values: q
target: max
