"""Measuring at log points, and sending the numbers to metrics.csv and TensorBoard."""

from __future__ import annotations

import time
from typing import Any

import numpy as np

from ..assembly.job import Job
from ..config.scores import SCORES, score_among
from ..kernels import Array
from ..measures.measure import Measure
from ..measures.survey import Surveyor
from ..storage.folder import RunFolder
from ..storage.landscape import Landscape
from .board import Board
from .history import History, Point
from .sketches import sketches
from .snapshots import Snapshot


class Recorder:
    def __init__(self, job: Job, measures: list[Measure], folder: RunFolder) -> None:
        self.job, self.measures, self.folder, self.lanes = job, measures, folder, job.setup.lanes
        names = ["train/return", *(name for measure in measures for name in measure.names)]
        self.history = History(folder.metrics, job.study, names)
        self.score = score_among(names)
        self.best, self.best_score = Snapshot(job.setup), np.full(len(job.study), -np.inf)
        self.surveyor = Surveyor(job, measures)
        self.notes: list[str] = []
        self.landscape: Landscape | None = None
        self.position = -1  # of the last log point
        self.reporting = np.ones(len(job.study), bool)

    def open(self) -> None:
        self.history.rewrite()
        grouped = "part" in self.job.config  # the whole study's folder shows it
        self.board = (
            None if grouped else Board(self.folder.path, self.job.config, self.position + 1)
        )
        self._last_time, self._last_steps = time.perf_counter(), self.lanes.total("steps").sum()

    def record(self, position: int, thorough: bool, last: bool = False) -> None:
        """Changes nothing if a measure is interrupted."""
        lanes, names = self.lanes, self.history.names
        with np.errstate(all="ignore"):  # no episode may have ended, and diverged runs overflow
            measured = {"train/return": lanes.total("return_sum") / lanes.total("return_count")}
            for measure in self.measures:
                measured |= measure.take() if thorough or not measure.costly else {}
                if last:
                    concluded, self.notes = measure.conclude()
                    measured |= concluded
            if thorough:
                self.landscape = self.surveyor.survey()
        values = np.column_stack(
            [measured.get(name, np.full(len(self.reporting), np.nan)) for name in names]
        )

        runs = np.flatnonzero(self.reporting)
        counts = np.column_stack([lanes.total("steps"), lanes.total("episodes")])
        self.history.add(Point(runs, counts[runs], values[runs]))
        if self.board:
            self.board.show(position, names, runs, values[runs], ~lanes.alive)
            self.board.main.scalars(position, self._speed())
            for tag, picture in (
                sketches(self.landscape).items() if thorough and self.landscape else ()
            ):
                self.board.main.image(position, tag, picture)
        scores = values[:, names.index(self.score)] * SCORES[self.score]
        # A log's returns are those of whoever made it, and say nothing about the weights.
        self._keep_best(np.full_like(scores, position) if self.job.config["data"] else scores)
        self.position, self.reporting = position, lanes.alive
        lanes["return_sum"][:], lanes["return_count"][:] = 0.0, 0

    def _keep_best(self, scores: Array) -> None:
        # Until a run has a score, its best weights are its latest.
        better = ((scores >= self.best_score) | (self.best_score == -np.inf)) & self.lanes.alive
        self.best_score = np.where(better, np.fmax(scores, -np.inf), self.best_score)
        self.best.update(np.flatnonzero(better))

    def save_landscape(self) -> None:
        if self.landscape:
            self.folder.write_json(self.folder.landscape, self.landscape.as_json())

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
