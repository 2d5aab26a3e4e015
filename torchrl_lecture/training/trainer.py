"""The training loop: advance the learner, measure, save."""

from __future__ import annotations

import platform
import sys
import time
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_name

from ..acting.lanes import NEVER, Limit
from ..acting.pace import Pace
from ..assembly.job import Job
from ..config.defaults import clock_of
from ..data.records import fill_records
from ..kernels.compiler import seconds_compiling
from ..storage.checkpoints import write_checkpoint
from ..storage.folder import RunFolder
from .console import Console
from .interrupts import Interrupted
from .recorder import Recorder
from .snapshots import Snapshot


class Trainer:
    """Positions are counted in steps or, if the job's length is given in them, episodes."""

    def __init__(self, job: Job, recorder: Recorder, folder: RunFolder, console: Console) -> None:
        self.job, self.recorder, self.folder, self.console = job, recorder, folder, console
        self.config, self.learner, self.lanes = job.config, job.learner, job.setup.lanes
        self.clock = clock_of(self.config)
        self.length = self.config[self.clock]
        self.pace = Pace()
        self.train_seconds = 0.0

    @property
    def finished(self) -> bool:
        return bool(self.recorder.position >= self.length or not self.recorder.reporting.any())

    def train(self) -> None:
        """Leaves a checkpoint and a summary behind, also when it is interrupted."""
        self.recorder.open()
        self._timed_from = self._now()
        try:
            if self.recorder.position < 0:
                self._save("running")
                self.recorder.record(0, thorough=False)
            self._timed_from, self._saved_at = self._now(), time.monotonic()
            with self.console.progress(
                self.length, self.clock, self._position(), len(self.job.study)
            ):
                while not self.finished:
                    self._advance_a_little()
        except Interrupted:
            self._save("interrupted")
            raise
        self._save("finished")

    def _advance_a_little(self) -> None:
        self.job.setup.check_interrupt()
        config, lanes = self.config, self.lanes
        intervals = (config["log"]["every"], config["eval"]["every"])
        log_point = min(self.length, *(_next(self.recorder.position, every) for every in intervals))
        goal = Limit(**{self.clock: log_point})

        due = lanes.due(goal)
        start = int(lanes.total("steps")[due].min() if due.any() else lanes.total("steps").max())
        save_at = _next(start, config["checkpoint"]["every"])
        stop = min(start + self.pace.steps, goal.steps, save_at)
        with self.pace.timing(max(stop - start, 1)):
            self.learner.advance(Limit(stop, goal.episodes))

        if not lanes.due(goal).any():
            last = log_point == self.length or not lanes.alive.any()
            self.learner.publish(final=last)
            if last:
                self.learner.flag_diverged()
            thorough = last or log_point % config["eval"]["every"] == 0
            self.recorder.record(log_point, thorough, last)
            self.console.show_score(self.recorder)
        overdue = time.monotonic() - self._saved_at > config["checkpoint"]["seconds"]
        if (stop == save_at or overdue) and not self.finished:
            self._save("running")
        self.console.show_position(self._position())

    def _position(self) -> int:
        alive = self.lanes.total(self.clock)[self.lanes.alive]
        return int(alive.min() if len(alive) else self.lanes.total(self.clock).max())

    @staticmethod
    def _now() -> float:
        return time.perf_counter() - seconds_compiling()

    def _save(self, status: str) -> None:
        now, setup = self._now(), self.job.setup
        self.train_seconds += now - self._timed_from
        self._timed_from, self._saved_at = now, time.monotonic()
        state = {
            "learner": self.learner.state(),  # first, as it may publish weights
            "final": Snapshot(setup).state(),
            "best": self.recorder.best.state(),
            "spaces": asdict(self.job.problem.spaces),
            "head": self.job.head,
            "acting": self.lanes.state(),
            "generators": setup.runs.generators,
            "recorder": self.recorder.state(),
            "train_seconds": self.train_seconds,
            "machine": self._machine(),
        }
        steps, keep = int(self.lanes.total("steps").max()), self.config["checkpoint"]["keep"]
        write_checkpoint(self.folder.checkpoints, steps, state, keep)
        self.recorder.save_landscape()
        self.folder.write_summary(self.summary(status))

    def restore(self, saved: dict[str, Any]) -> None:
        setup, final = self.job.setup, Snapshot(self.job.setup)
        final.restore(saved["final"])
        setup.runs.restore(final.weights, final.fixed)
        setup.runs.generators = saved["generators"]
        fill_records(self.lanes.array, saved["acting"]["lanes"])
        self.learner.restore(saved["learner"])
        self.recorder.restore(saved["recorder"])
        self.recorder.best.restore(saved["best"])
        self.train_seconds = saved["train_seconds"]

        for run in sorted(
            {s // self.lanes.copies for s in self.lanes.replay(saved["acting"]["histories"])}
        ):
            self.learner.cut_episode(run)
            self.console.notify(
                f"The environment of run {run} did not repeat its episode, so a new one begins and "
                "the run is not bit-identical to an uninterrupted one."
            )
        changes = [
            f"{key} {saved['machine'].get(key)} → {value}"
            for key, value in self._machine().items()
            if saved["machine"].get(key) != value
        ]
        if changes:
            self.console.notify(f"The run resumes, but is not bit-identical: {', '.join(changes)}.")

    def _machine(self) -> dict[str, Any]:
        return {
            "cpu": f"{platform.machine()} {get_host_cpu_name()}",
            "device": self.job.setup.runs.weights.device.type,
            "threads": self.config["threads"],
            "torch": str(torch.__version__),
            **{name: _version(name) for name in ("numba", "numpy", "gymnasium", "torchrl_lecture")},
        }

    def summary(self, status: str) -> dict[str, Any]:
        study, history, runs = self.job.study, self.recorder.history, []
        steps, diverged = self.lanes.total("steps").tolist(), (~self.lanes.alive).tolist()
        for run, latest in enumerate(history.latest.tolist()):
            measured = [(name, v) for name, v in zip(history.names, latest, strict=True) if v == v]
            runs.append(
                {
                    "run": int(study.numbers[run]),
                    "repeat": int(study.repeat_of[run]),
                    "params": study.settings[study.setting_of[run]],
                    "status": "diverged" if diverged[run] else "ok",
                    "steps": steps[run],
                    "metrics": {name: v if abs(v) < np.inf else None for name, v in measured},
                }
            )
        return {
            "status": status,
            "steps": max(steps),
            "episodes": int(self.lanes.total("episodes").max()),
            "train_seconds": round(self.train_seconds, 6),
            "runs": runs,
            **({"notes": self.recorder.notes} if self.recorder.notes else {}),
        }


def _next(position: int, every: int | None) -> int:
    return (position // every + 1) * every if every else NEVER


def _version(module: str) -> str:
    return str(sys.modules[module].__version__)
