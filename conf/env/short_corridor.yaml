# Three states that look alike, so the best policy is random
_target_: torchrl_lecture.envs.ShortCorridor
time_limit: null
