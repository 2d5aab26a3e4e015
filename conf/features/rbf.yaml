# Gaussians on a grid
_target_: torchrl_lecture.features.RBF
centres: 5
width: 1.0
low: null
high: null
