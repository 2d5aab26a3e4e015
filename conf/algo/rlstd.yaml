# Recursive LSTD: the same answer after every step, in O(d²)
defaults: [lstd, _self_]
loss: rlstd
