# The same with 14 states and discounting, which the features cannot fit
_target_: torchrl_lecture.envs.Boyan
states: 14
time_limit: null
