# A log in CSV, TSV, Parquet or JSON Lines, at data.path
path: null
period: null
discrete: null
actions: null
intervals: true
columns:
  obs: null
  next_obs: null
  action: null
  reward: null
  episode: null
  step: null
  terminated: null
  truncated: null
  action_prob: null
