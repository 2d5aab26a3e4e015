# Playing X against a random opponent
_target_: torchrl_lecture.envs.TicTacToe
moves_first: true
time_limit: null
