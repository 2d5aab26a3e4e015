# The observation itself, discrete entries one-hot
_target_: torchrl_lecture.features.Identity
bias: null
