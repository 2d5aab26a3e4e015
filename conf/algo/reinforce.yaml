# Monte Carlo policy gradient, one update an episode
learner: episodes
loss: reinforce
lr: null
lr_decay: null
discounted: true
