"""Step size and ε over time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..kernels import Array, Compilable, Frozen, Record, kernel

# The value of each setting for methods that lack it.
NEUTRAL = {
    **{"lr": 0.0, "lr_decay": 0.0, "lr_power": 0.0, "lr_delay": 1.0},
    **{"epsilon": 0.0, "epsilon_decay": 0.0, "epsilon_span": 1.0},
}


@dataclass
class Schedule(Compilable):
    """At time t, with p = t / horizon, and each ratio counted up to 1 at most:

        α = lr · (1 − lr_decay · p) · (1 + t / lr_delay)^−lr_power
        ε = epsilon · (1 − epsilon_decay · p / epsilon_span)

    Each array has one value a run.
    """

    lr: Array
    lr_decay: Array
    lr_power: Array
    lr_delay: Array
    epsilon: Array
    epsilon_decay: Array
    epsilon_span: Array
    horizon: float = 1.0
    by_episodes: bool = False

    @classmethod
    def constant(cls, runs: int) -> "Schedule":
        columns: dict[str, Any] = {name: np.full(runs, value) for name, value in NEUTRAL.items()}
        return cls(**columns)


@kernel
def anneal(schedule: Frozen, lane: Record) -> None:
    elapsed = lane.episodes if schedule.by_episodes else lane.steps * lane.copies
    progress, run = elapsed / schedule.horizon, lane.run
    lane.lr = schedule.lr[run] * (1.0 - schedule.lr_decay[run] * min(progress, 1.0))
    if schedule.lr_power[run]:
        lane.lr *= (1.0 + elapsed / schedule.lr_delay[run]) ** -schedule.lr_power[run]
    lane.epsilon = schedule.epsilon[run]
    if schedule.epsilon_decay[run]:
        gone = min(progress / schedule.epsilon_span[run], 1.0)
        lane.epsilon *= 1.0 - schedule.epsilon_decay[run] * gone
