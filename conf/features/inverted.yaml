# For the walks: every feature but the state's own
_target_: torchrl_lecture.features.Given
matrix: null
