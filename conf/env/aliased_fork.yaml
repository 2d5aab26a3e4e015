# Three states on which linear SARSA chatters
_target_: torchrl_lecture.envs.AliasedFork
time_limit: null
