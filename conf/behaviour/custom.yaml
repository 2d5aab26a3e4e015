# Your own, named by behaviour._target_
_target_: null
