"""Cutting a study into groups that train one after another.

A group has one value of each setting that changes shapes or timing, and `group_size` runs at most.
"""

import copy
import math

from .check import is_per_run
from .study import Study
from .tree import Config, put


def parts_of(config: Config) -> list[range]:
    """The runs of each group; nothing if the study needs none."""
    if "part" in config:
        return []
    grid = config["grid"]
    total = config["runs"] * math.prod(map(len, grid.values()))
    alike = config["runs"] * math.prod(len(grid[key]) for key in grid if is_per_run(key))
    size = min(config.get("group_size") or alike, alike)
    if size == total and all(map(is_per_run, grid)):
        return []
    return [
        range(first, min(first + size, block + alike))
        for block in range(0, total, alike)
        for first in range(block, block + alike, size)
    ]


def config_of(part: range, whole: Config) -> Config:
    config = copy.deepcopy(whole) | {"part": [part.start, part.stop]}
    study = Study(config)
    for key, value in study.settings[study.setting_of[0]].items():
        if not is_per_run(key):
            put(config, key, value)
    return config
