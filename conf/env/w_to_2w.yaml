# One transition on which linear TD diverges
_target_: torchrl_lecture.envs.WTo2W
time_limit: null
