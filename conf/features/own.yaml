# The problem's own features, or a features.matrix of yours
_target_: torchrl_lecture.features.Given
matrix: null
