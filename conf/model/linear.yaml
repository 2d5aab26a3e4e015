# One weight for each feature and output
_target_: torchrl_lecture.models.Linear
init: 0.0
