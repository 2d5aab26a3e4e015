# Tile coding
_target_: torchrl_lecture.features.Tiles
tilings: 8
tiles: 8
low: null
high: null
