# A fully connected network
_target_: torchrl_lecture.models.MLP
hidden: [64, 64]
activation: tanh
