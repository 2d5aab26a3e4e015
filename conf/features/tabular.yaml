# One feature a state
_target_: torchrl_lecture.features.Tabular
