"""What TensorBoard shows of a study: for each setting, the mean over its runs and an interval."""

from pathlib import Path

import numpy as np

from ..config.study import Study, label_of
from ..config.tree import Config, flatten
from ..intervals import means_and_margins
from ..kernels import Array
from ..storage.events import EventLog

MOST_SETTINGS_SHOWN = 200  # TensorBoard is slow beyond this; metrics.csv has them all


class Board:
    """Each setting of a grid is a TensorBoard run of its own, so their curves share a chart."""

    def __init__(self, folder: Path, config: Config, first_step: int) -> None:
        self.study = Study(config)
        shown = {
            k: v
            for k, v in flatten(config).items()
            if v is not None and "._" not in k and k != "asked"
        }
        self.main = EventLog(folder, first_step, shown)
        self.by_setting = [self.main]
        if self.study.keys:
            self.by_setting = [
                EventLog(folder / "settings" / label_of(setting), first_step, setting)
                for setting in self.study.settings[:MOST_SETTINGS_SHOWN]
            ]

    def show(
        self, step: int, names: list[str], runs: Array, values: Array, diverged: Array
    ) -> None:
        """`values` has a row for each of `runs`. `diverged` marks every run that has by now."""
        study = self.study
        if len(study) > 1:  # their last, huge values would flatten every chart; they are counted
            runs, values = runs[~diverged[runs]], values[~diverged[runs]]
        means, margins = means_and_margins(values, study.setting_of[runs], len(study.settings))
        lost = np.bincount(study.setting_of, diverged, len(study.settings))
        for log, *rows, count in zip(
            self.by_setting, means.tolist(), margins.tolist(), lost, strict=False
        ):
            scalars = {"train/diverged_runs": count} if count else {}
            for name, mean, margin in zip(names, *rows, strict=True):
                ends = {
                    f"interval/{name}/low": mean - margin,
                    f"interval/{name}/high": mean + margin,
                }
                scalars |= {tag: v for tag, v in ({name: mean} | ends).items() if abs(v) < 1e38}
            log.scalars(step, scalars)
