"""Which runs a job has: every setting of the grid, each repeated with `runs` random streams."""

import itertools
from typing import Any

import numpy as np

from ..config.tree import Config, get
from ..kernels import Array


class Study:
    def __init__(self, config: Config) -> None:
        self._config, self.keys = config, list(config["grid"])
        combinations = itertools.product(*config["grid"].values())
        self.settings = [dict(zip(self.keys, values, strict=True)) for values in combinations]
        self.repeats = np.arange(config["runs"]) + config["first_run"]
        self.setting_of = np.repeat(np.arange(len(self.settings)), len(self.repeats))
        self.repeat_of = np.tile(self.repeats, len(self.settings))

    def __len__(self) -> int:
        return len(self.repeat_of)

    def column(self, key: str, default: Any = 0.0) -> Array:
        """The value of a setting in each run."""
        shared = get(self._config, key, default)
        return np.array([setting.get(key, shared) for setting in self.settings], float)[
            self.setting_of
        ]

    def label(self, setting: int) -> str:
        return " ".join(f"{key}={value:g}" for key, value in self.settings[setting].items())
