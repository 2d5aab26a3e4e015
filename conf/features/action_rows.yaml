# f(s, a) is row a of the observation
_target_: torchrl_lecture.features.ActionRows
