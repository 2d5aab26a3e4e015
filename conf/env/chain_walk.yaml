# A slippery chain of 4 states
_target_: torchrl_lecture.envs.ChainWalk
states: 4
rewarding: [2, 3]
stop: 0.0
exploring_starts: false
time_limit: null
