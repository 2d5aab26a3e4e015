# Three states on which nonlinear TD diverges on-policy
_target_: torchrl_lecture.envs.Spiral
time_limit: null
