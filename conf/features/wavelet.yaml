# Haar wavelets
_target_: torchrl_lecture.features.Haar
levels: 3
low: null
high: null
