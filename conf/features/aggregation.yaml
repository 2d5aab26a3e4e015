# One feature for each box of a grid
_target_: torchrl_lecture.features.Aggregation
groups: 10
low: null
high: null
