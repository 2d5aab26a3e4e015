# The one-parameter model of env=spiral
_target_: torchrl_lecture.models.Spiral
