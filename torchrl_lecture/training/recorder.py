"""Measuring at log points, and sending the numbers to metrics.csv and TensorBoard."""

from __future__ import annotations

import time
from typing import Any

import numpy as np

from ..assembly.job import Job
from ..config.tree import flatten
from ..kernels import Array
from ..measures.measure import Measure
from ..storage.events import EventLog
from ..storage.folder import RunFolder
from .history import History, Point
from .snapshots import Snapshot

# The first of these that a job has says which weights are "best"; the sign makes more better.
SCORES = {"eval/exact_return": 1, "eval/return": 1, "error/value": -1}


class Recorder:
    def __init__(self, job: Job, measures: list[Measure], folder: RunFolder) -> None:
        self.job, self.measures, self.folder, self.lanes = job, measures, folder, job.setup.lanes
        names = ["train/return", *(name for measure in measures for name in measure.names)]
        self.history = History(folder.metrics, job.study, names)
        self.score = next((name for name in SCORES if name in names), "train/return")
        self.best, self.best_score = Snapshot(job.setup), np.full(len(job.study), -np.inf)
        self.position = -1  # of the last log point
        self.reporting = np.ones(len(job.study), bool)

    def open(self) -> None:
        self.history.rewrite()
        settings = {
            k: v for k, v in flatten(self.job.config).items() if v is not None and "._" not in k
        }
        self.events = EventLog(self.folder.path, self.position + 1, settings)
        self._last_time, self._last_steps = time.perf_counter(), self.lanes.total("steps").sum()

    def record(self, position: int, thorough: bool) -> None:
        """Changes nothing if a measure is interrupted."""
        lanes, names = self.lanes, self.history.names
        with np.errstate(all="ignore"):  # no episode may have ended, and diverged runs overflow
            measured = {"train/return": lanes.total("return_sum") / lanes.total("return_count")}
            for measure in self.measures:
                measured |= measure.take() if thorough or not measure.costly else {}
        values = np.column_stack(
            [measured.get(name, np.full(len(self.reporting), np.nan)) for name in names]
        )

        runs = np.flatnonzero(self.reporting)
        counts = np.column_stack([lanes.total("steps"), lanes.total("episodes")])
        self.history.add(Point(runs, counts[runs], values[runs]))
        self.events.scalars(position, self._means(values) | self._speed())
        self._keep_best(values[:, names.index(self.score)] * SCORES.get(self.score, 1))
        self.position, self.reporting = position, lanes.alive
        lanes["return_sum"][:], lanes["return_count"][:] = 0.0, 0

    def _keep_best(self, scores: Array) -> None:
        # Until a run has a score, its best weights are its latest.
        better = ((scores >= self.best_score) | (self.best_score == -np.inf)) & self.lanes.alive
        self.best_score = np.where(better, np.fmax(scores, -np.inf), self.best_score)
        self.best.update(np.flatnonzero(better))

    def _means(self, values: Array) -> dict[str, float]:
        """Over the runs of each setting. Diverged runs are counted beside the mean."""
        study = self.job.study
        scalars: dict[str, float] = {}
        by_setting = values.reshape(len(study.settings), len(study.repeats), -1)
        known = ~np.isnan(by_setting) & self.reporting.reshape(*by_setting.shape[:2], 1)
        with np.errstate(all="ignore"):
            means = np.where(known, by_setting, 0.0).sum(axis=1) / known.sum(axis=1)
        for setting, row in enumerate(means.tolist()):
            suffix = f"/{study.label(setting)}" if study.keys else ""
            named = zip(self.history.names, row, strict=True)
            scalars |= {name + suffix: mean for name, mean in named if abs(mean) < 1e38}
        if diverged := (~self.lanes.alive).sum():
            scalars["train/diverged_runs"] = float(diverged)
        return scalars

    def _speed(self) -> dict[str, float]:
        now, steps = time.perf_counter(), self.lanes.total("steps").sum()
        taken, elapsed = steps - self._last_steps, now - self._last_time
        self._last_time, self._last_steps = now, steps
        return {"time/steps_per_second": float(taken / elapsed)} if taken else {}

    def state(self) -> dict[str, Any]:
        return {
            "position": self.position,
            "reporting": self.reporting,
            "best_score": self.best_score,
            "history": self.history.state(),
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.position = saved["position"]
        self.reporting, self.best_score = saved["reporting"].numpy(), saved["best_score"].numpy()
        self.history.restore(saved["history"])
