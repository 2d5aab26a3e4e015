# Least-squares TD; without a policy, LSPI
learner: least_squares
loss: lstd
values: auto
lam: 0.0
ridge: 1.0e-6
expected: false
# Only for LSPI:
epsilon: 0.5
epsilon_decay: 0.0
epsilon_span: 1.0
round: 2500
solves: 3
memory: 100000
