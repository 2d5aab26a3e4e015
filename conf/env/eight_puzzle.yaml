# The sliding puzzle, with 181,440 boards
_target_: torchrl_lecture.envs.EightPuzzle
uniform_starts: false
time_limit: null
