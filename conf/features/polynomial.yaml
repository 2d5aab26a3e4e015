# All monomials up to a degree
_target_: torchrl_lecture.features.Polynomial
degree: 2
low: null
high: null
