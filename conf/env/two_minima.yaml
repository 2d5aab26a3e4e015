# One state whose control Bellman error has two minima
_target_: torchrl_lecture.envs.TwoMinima
time_limit: null
