# Every top-level setting. null means "chosen for the job"; docs/settings.md explains each.
defaults:
  - _self_
  - algo: lstd
  - env: cartpole
  - loss: null
  - model: null
  - features: null
  - optimizer: null
  - policy: null
  - behaviour: null
  - data: null
  # Hydra only composes here, and loading its own settings would take time.
  - override hydra/output: null
  - override hydra/launcher: null
  - override hydra/sweeper: null
  - override hydra/help: null
  - override hydra/hydra_help: null
  - override hydra/hydra_logging: null
  - override hydra/job_logging: null

seed: 0
runs: 1
first_run: 0
grid: {}
group_size: null

steps: null
episodes: null
horizon: null
gamma: 0.99
state_action: false
diverge_at: 1.0e+10

out: null
trust: false
device: auto
engine: auto
threads: null
subprocesses: null
progress: true

log:
  every: null

eval:
  every: null
  episodes: 10
  time_limit: null
  max_steps: 10000
  sample: false

checkpoint:
  every: null
  seconds: 60
  keep: 2
