# A diffusion on a circle, where one sample is far from two
_target_: torchrl_lecture.envs.SDERing
epsilon: 0.1
time_limit: null
