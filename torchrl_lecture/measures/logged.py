"""Measures for a job that has a log in place of an environment."""

import numpy as np

from ..assembly.job import Job
from ..estimates.sweep import Sweep, pieces_of, starts_among, values_and_policy
from ..estimates.verdict import NAMES, verdict
from ..kernels import Array
from ..logs.log import Log
from .measure import Measure

FOLLOWED_STARTS = 2000


class LogEstimates(Measure):
    """During training, the mean value of some start states. At the end, every estimate."""

    names = NAMES

    def __init__(self, job: Job, log: Log) -> None:
        self.job, self.log = job, log
        stride = max((log.episodes if log.episodes > 1 else len(log)) // FOLLOWED_STARTS, 1)
        self.starts = np.concatenate(
            [rows["obs"][starts_among(rows, log)][::stride].copy() for _, rows in pieces_of(log)]
        )

    def take(self) -> dict[str, Array]:
        pairs = (
            values_and_policy(self.job, run, self.starts) for run in range(len(self.job.study))
        )
        return {
            "estimate/fitted": np.array([(q * policy).sum(axis=1).mean() for q, policy in pairs])
        }

    def conclude(self) -> tuple[dict[str, Array], list[str]]:
        counts, alive = self.log.counts, self.job.setup.lanes.alive
        notes = [
            f"Of {counts['read']:,} rows, {counts['used']:,} were used, in {self.log.episodes:,} "
            f"episodes; {counts['without_successor']:,} had no next observation and "
            f"{counts['empty']:,} were empty."
        ]
        if not self.job.config["data"]["intervals"]:
            fitted = self.take()["estimate/fitted"][0]
            return {}, [
                *notes,
                f"Fitted value: {fitted:.4g}; data.intervals=false, so it is unchecked.",
            ]
        metrics = {name: np.full(len(alive), np.nan) for name in NAMES}
        for run in np.flatnonzero(alive).tolist():
            numbers, sentences = verdict(Sweep(self.job, self.log, run))
            for name, number in numbers.items():
                metrics[name][run] = number
            if len(notes) == 1:
                notes += [f"Run {self.job.study.numbers[run]}:"] * (len(alive) > 1) + sentences
        return metrics, notes
