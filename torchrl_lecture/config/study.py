"""Which runs a job has: every setting of the grid, each repeated with `runs` random streams."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .tree import Config, get


class Study:
    """With `part: [first, end]` in the configuration, only those of the runs."""

    def __init__(self, config: Config) -> None:
        self._config, self.keys = config, list(config["grid"])
        combinations = itertools.product(*config["grid"].values())
        self.settings = [dict(zip(self.keys, values, strict=True)) for values in combinations]
        self.numbers = np.arange(*config.get("part") or [len(self.settings) * config["runs"]])
        self.setting_of, repeat = np.divmod(self.numbers, config["runs"])
        self.repeat_of = repeat + config["first_run"]
        self.repeats = np.unique(self.repeat_of)

    def __len__(self) -> int:
        return len(self.numbers)

    def column(self, key: str, default: Any = 0.0) -> NDArray[np.float64]:
        """The value of a setting in each run."""
        shared = get(self._config, key, default)
        values = np.array([setting.get(key, shared) for setting in self.settings], float)
        if key == "algo.lr" and np.isnan(values).any():  # the default depends on the setting
            values = np.array(self._config["step_sizes"])
        return np.asarray(values[self.setting_of])


def label_of(setting: dict[str, Any]) -> str:
    return " ".join(
        f"{k}={v:.10g}" if isinstance(v, float) else f"{k}={v}" for k, v in setting.items()
    )
