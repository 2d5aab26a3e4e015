# Any Gymnasium environment, named by env.id
_target_: torchrl_lecture.envs.from_id
id: null
kwargs: {}
wrappers: []
use_table: true
time_limit: null
