# Your own, named by loss._target_
_target_: null
