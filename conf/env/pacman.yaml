# A maze with pellets and ghosts, seen as five features of each move
_target_: torchrl_lecture.envs.PacMan
time_limit: null
