# Three states on which one sample and two disagree
_target_: torchrl_lecture.envs.ASplit
time_limit: null
