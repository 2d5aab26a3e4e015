# A linear system with position and speed, under a fixed controller
_target_: torchrl_lecture.envs.LQG
F: [[1.0, 0.1], [0.0, 1.0]]
B: [[0.005], [0.1]]
K: [[1.0, 1.5]]
Q: [[1.0, 0.0], [0.0, 1.0]]
R: 0.1
covariance: [[0.01, 0.0], [0.0, 0.01]]
time_limit: null
