# Your own, named by optimizer._target_
_target_: null
