# 1 and the products of two entries, unscaled
_target_: torchrl_lecture.features.Quadratic
