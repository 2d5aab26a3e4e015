# Five states in a row, where the right exit pays 1
_target_: torchrl_lecture.envs.RandomWalk
states: 5
jump: 1
left_reward: 0.0
right: 0.5
time_limit: null
