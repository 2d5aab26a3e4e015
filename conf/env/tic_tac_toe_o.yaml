# Playing O against a random opponent
_target_: torchrl_lecture.envs.TicTacToe
moves_first: false
time_limit: null
