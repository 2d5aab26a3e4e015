# Fourier cosines, and sines too if periodic
_target_: torchrl_lecture.features.Fourier
order: 3
damped: true
periodic: false
low: null
high: null
