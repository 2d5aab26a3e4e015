# Gymnasium's Acrobot-v1, compiled
_target_: torchrl_lecture.envs.Acrobot
time_limit: null
