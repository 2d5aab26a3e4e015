# Bellman error descent with a second sample borrowed from the future
defaults: [msbe, _self_]
second_sample: borrow
