"""Step size and ε over time."""

from dataclasses import dataclass

import numpy as np

from ..kernels import Array, Compilable, Frozen, Record, kernel


@dataclass
class Schedule(Compilable):
    """Each setting, one value a run, falls in a straight line until the horizon and then stays.

    A decay is the share of the initial value that is gone by then.
    """

    lr: Array
    lr_decay: Array
    epsilon: Array
    epsilon_decay: Array
    horizon: float = 1.0
    by_episodes: bool = False

    @classmethod
    def constant(cls, runs: int) -> "Schedule":
        return cls(*np.zeros((4, runs)))


@kernel
def anneal(schedule: Frozen, lane: Record) -> None:
    elapsed = lane.episodes if schedule.by_episodes else lane.steps
    progress, run = min(elapsed / schedule.horizon, 1.0), lane.run
    lane.lr = schedule.lr[run] * (1.0 - schedule.lr_decay[run] * progress)
    lane.epsilon = schedule.epsilon[run] * (1.0 - schedule.epsilon_decay[run] * progress)
