# For the walks: too few features, which overlap
_target_: torchrl_lecture.features.Given
matrix: null
