# Your own, named by policy._target_
_target_: null
