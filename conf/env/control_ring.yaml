# 32 states in a circle, with two actions
_target_: torchrl_lecture.envs.ControlRing
states: 32
time_limit: null
