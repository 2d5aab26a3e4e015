# Baird's star, on which off-policy linear TD diverges
_target_: torchrl_lecture.envs.Baird
time_limit: null
