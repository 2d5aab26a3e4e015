# A walk on 32 states in a circle
_target_: torchrl_lecture.envs.DiscreteRing
states: 32
time_limit: null
