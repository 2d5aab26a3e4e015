_target_: torchrl_lecture.losses.A2C
