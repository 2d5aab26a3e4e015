_target_: torchrl_lecture.losses.SAC
