# Plain gradient steps
_target_: torch.optim.SGD
momentum: 0.0
