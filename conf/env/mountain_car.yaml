# Gymnasium's MountainCar-v0, compiled
_target_: torchrl_lecture.envs.MountainCar
time_limit: null
