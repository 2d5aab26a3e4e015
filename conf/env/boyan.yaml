# Boyan's chain of 13 states, with four hat features
_target_: torchrl_lecture.envs.Boyan
states: 13
time_limit: null
