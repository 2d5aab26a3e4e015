# Fourier cosines
_target_: torchrl_lecture.features.Fourier
order: 3
damped: true
low: null
high: null
