# The continuous form of control_ring
_target_: torchrl_lecture.envs.SteeredRing
epsilon: 0.19634954084936207
time_limit: null
