# For the 8-puzzle: the board that a move leads to
_target_: torchrl_lecture.features.Afterstates
