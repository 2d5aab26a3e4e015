# Deep Q-learning: replay and a target network
defaults: [_online, _self_]
loss: huber
values: q
target: max
dueling: false
n: 1
epsilon: 1.0
epsilon_decay: 0.95
epsilon_span: 0.2
max_grad_norm: 10.0
batch: 64
replay: 100000
round: 16
updates: 4
warmup: 1000
target_every: 100
