# What a Hydra launcher is given for `train.py -m`. It writes only under the sweep's .launcher/.
defaults:
  - _self_
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

job: 0

hydra:
  output_subdir: null
  job:
    name: torchrl_lecture
    chdir: false
  sweep:
    subdir: ""
