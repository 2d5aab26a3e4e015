# Noisy rewards that lure Q-learning
_target_: torchrl_lecture.envs.MaximisationBias
actions: 10
time_limit: null
