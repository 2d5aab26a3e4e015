# Shared by the value methods that learn step by step.
learner: online
values: auto
target: sampled
lr: null
lr_decay: null
epsilon: 0.1
epsilon_decay: 0.0
batch: 1
expected: false
