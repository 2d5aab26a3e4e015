# Your own class or factory, named by env._target_
_target_: null
time_limit: null
