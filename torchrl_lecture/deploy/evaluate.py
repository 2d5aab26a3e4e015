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
    policy: Policy,
    predictor: Predictor,
    problem: Problem,
    episodes: int,
    seed: int,
    epsilon: float,
    on_episode: Callable[[Array], None] | None = None,
) -> Evaluation:
    """`on_episode` gets each episode's transitions."""
    actor = Actor.following(policy, runs=1)
    actor.schedule.epsilon[:] = epsilon
    returns = np.zeros(episodes)
    with closing(Lanes(problem, seed, Purpose.FRESH, np.zeros(1, int))) as lanes:
        capacity = problem.time_limit if on_episode else 0
        rollout = Rollout(lanes, actor, predictor, capacity=capacity, episodic=True)
        for episode in range(episodes):
            rollout.run(Limit(episodes=episode + 1), "the evaluation")
            returns[episode], lanes["return_sum"][0] = lanes["return_sum"][0], 0.0
            if on_episode:
                on_episode(rollout.stored(0))
            rollout.release(0)
    low, high = bootstrap_interval(returns)
    return Evaluation(returns, float(low), float(high))
