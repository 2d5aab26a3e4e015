"""An agent's return on episodes that it has not seen."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from ..acting.actor import Actor
from ..acting.lanes import Lanes, Limit
from ..acting.policies import Policy
from ..acting.predictors import Predictor
from ..acting.rollout import Rollout
from ..envs import Problem
from ..intervals import bootstrap_interval
from ..kernels import Array
from ..kernels.random import Purpose

Player = tuple[Policy, Callable[[int], Predictor]]  # the predictor is made for so many lanes
SIDE_BY_SIDE = 50  # episodes, which share each call into Python or torch


@dataclass(frozen=True)
class Evaluation:
    returns: Array  # undiscounted, one for each episode
    low: float  # the 95% bootstrap interval of their mean
    high: float

    @property
    def mean(self) -> float:
        return float(self.returns.mean())

    def __str__(self) -> str:
        return (
            f"Mean return {self.mean:.4g} over {len(self.returns):,} episodes "
            f"(95% interval {self.low:.4g} to {self.high:.4g})."
        )


def play(
    player: Player,
    problem: Problem,
    episodes: int,
    seed: int,
    epsilon: float,
    on_episode: Callable[[Array], None] | None = None,
) -> Evaluation:
    """`on_episode` gets each episode's transitions."""
    policy, predictor_for = player
    actor = Actor.following(policy, runs=1)
    actor.schedule.epsilon[:] = epsilon
    returns = np.zeros(episodes)
    copies = min(episodes, SIDE_BY_SIDE) if problem.thread_safe else 1
    with closing(Lanes(problem, seed, Purpose.FRESH, np.zeros(1, int), copies)) as lanes:
        capacity = problem.time_limit if on_episode else 0
        rollout = Rollout(lanes, actor, predictor_for(copies), capacity=capacity, episodic=True)
        for turn, first in enumerate(range(0, episodes, copies), 1):
            count = min(copies, episodes - first)
            lanes["episodes"][count:] = turn  # those that are not needed sit this turn out
            rollout.run(Limit(episodes=turn), "the evaluation")
            returns[first : first + count], lanes["return_sum"][:] = lanes["return_sum"][:count], 0
            if on_episode:
                for lane in range(count):
                    on_episode(rollout.stored(lane))
            rollout.release(0)
    low, high = bootstrap_interval(returns)
    return Evaluation(returns, float(low), float(high))
