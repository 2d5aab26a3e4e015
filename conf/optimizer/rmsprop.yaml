# RMSprop
_target_: torch.optim.RMSprop
alpha: 0.99
eps: 1.0e-8
