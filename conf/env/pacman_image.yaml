# The same, seen as an image
_target_: torchrl_lecture.envs.PacManImage
time_limit: null
