"""Finite bounds on observations, for the bases that need a box."""

from contextlib import closing

import numpy as np

from ..acting.actor import Actor
from ..acting.lanes import Lanes, Limit
from ..acting.predictors import Predictor
from ..acting.rollout import Rollout
from ..acting.steering import random_policy
from ..envs import Problem
from ..kernels import Array
from ..kernels.random import Purpose

SAMPLED_STEPS = 2_000
MARGIN = 0.1


def estimate_bounds(problem: Problem, seed: int) -> tuple[Array, Array]:
    """The space's bounds; where those are infinite, a little beyond what random actions reach."""
    low, high = problem.spaces.low, problem.spaces.high
    if np.isfinite([low, high]).all():
        return low, high
    with closing(Lanes(problem, seed, Purpose.BOUNDS, np.zeros(1, int))) as lanes:
        actor = Actor.following(random_policy(problem.spaces), runs=1)
        rollout = Rollout(lanes, actor, Predictor(), capacity=SAMPLED_STEPS)
        rollout.run(Limit(), "the random steps that find the observations' bounds")
    seen = np.concatenate([rollout.store["obs"][0], rollout.store["next_obs"][0]], dtype=float)
    margin = MARGIN * np.ptp(seen, axis=0)
    low = np.where(np.isfinite(low), low, seen.min(axis=0) - margin)
    return low, np.where(np.isfinite(high), high, seen.max(axis=0) + margin)
