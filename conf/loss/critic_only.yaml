_target_: torchrl_lecture.losses.CriticOnly
