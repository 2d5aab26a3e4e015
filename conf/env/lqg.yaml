# A scalar linear system with quadratic cost
_target_: torchrl_lecture.envs.LQG
F: 0.9
B: 0.0
K: 0.0
Q: 1.0
R: 0.0
covariance: 0.25
time_limit: null
