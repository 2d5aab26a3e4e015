# Monte Carlo policy gradient, one update an episode
learner: episodes
loss: reinforce
lr: null
lr_decay: null
lr_power: 0.0
lr_delay: 1.0
discounted: true
