# Your own, named by model._target_
_target_: null
