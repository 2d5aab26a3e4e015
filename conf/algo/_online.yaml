# Shared by the value methods that learn step by step.
defaults: [_step_size, _self_]
learner: online
values: auto
target: sampled
epsilon: 0.1
epsilon_decay: 0.0
epsilon_span: 1.0
batch: 1
expected: false
replay: 0
# Only with replay:
copies: 1
round: 1
updates: 1
warmup: 0
target_every: 0
tau: 1.0
normalise: false
