# Shared by the value methods that learn step by step.
learner: online
values: auto
target: sampled
lr: null
lr_decay: null
lr_power: 0.0
lr_delay: 1.0
epsilon: 0.1
epsilon_decay: 0.0
epsilon_span: 1.0
batch: 1
expected: false
