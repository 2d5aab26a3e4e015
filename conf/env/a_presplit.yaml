# Four states on which the Bellman error itself misleads
_target_: torchrl_lecture.envs.APresplit
time_limit: null
