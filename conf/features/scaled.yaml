# The observation, scaled to [-1, 1]
_target_: torchrl_lecture.features.Scaled
bias: null
low: null
high: null
