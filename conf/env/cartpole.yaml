# Gymnasium's CartPole-v1, compiled
_target_: torchrl_lecture.envs.CartPole
time_limit: null
