lr: null
lr_decay: null
lr_power: 0.0
lr_delay: 1.0
max_grad_norm: null
