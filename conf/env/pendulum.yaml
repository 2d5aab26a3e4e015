# Gymnasium's Pendulum-v1, compiled
_target_: torchrl_lecture.envs.Pendulum
time_limit: null
