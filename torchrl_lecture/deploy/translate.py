"""An agent from a log, in an environment that has more states or actions than the log showed."""

from contextlib import suppress

import numpy as np

from ..acting.policies import InPython
from ..acting.predictors import Predictor
from ..agent import Agent
from ..envs import Spaces
from ..errors import UsageError
from ..kernels import Array
from .evaluate import Player


def covers(environment: Spaces, log: Spaces) -> bool:
    """Whether all that the log holds could have come from the environment."""
    if log.dimensions != environment.dimensions or environment.controls:
        return False
    if log.states:
        extremes = [
            np.ravel(log.unflatten(end)) - environment.starts for end in (log.low, log.high)
        ]
        if (extremes[0] < 0).any() or (extremes[1] >= environment.categories).any():
            return False
    return set(log.action_names) <= set(environment.action_names)


def translated(agent: Agent, spaces: Spaces, epsilon: float) -> Player:
    """In a state that the log never reached, it acts at random."""
    agent.acting_policy(sample=False)  # refuses an agent that has only state values
    known = [spaces.action_names.index(name) for name in agent.spaces.action_names]

    def chances(flat: Array, legal: Array) -> Array:
        shares: Array = legal / legal.sum()
        with suppress(UsageError):
            best = agent.probabilities(flat + spaces.starts, legal[known])
            shares *= epsilon
            shares[known] += (1 - epsilon) * best
        return shares

    return InPython(chances, spaces), lambda lanes: Predictor()
