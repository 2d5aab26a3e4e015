"""Boyan's chain, on which least squares needs far fewer steps than TD."""

import numpy as np

from ..kernels import Array, Record
from .finite import FiniteMDP, Outcome

HATS = 4


class Boyan(FiniteMDP):
    """Count down from the last state by 1 or 2, at reward −3; from 1 to the terminal 0 at −2.

    Its own features are hats with evenly spaced peaks, the first at the start state.
    """

    def __init__(self, states: int = 13) -> None:
        outcomes = [Outcome(1, 0, 1.0, 0, -2.0, terminated=True)] + [
            Outcome(state, 0, 0.5, state - down, -3.0, terminated=state == down)
            for state in range(2, states)
            for down in (1, 2)
        ]
        peaks, spacing = np.linspace(states - 1, 0, HATS, retstep=True)
        hats = np.maximum(1 - abs(np.subtract.outer(np.arange(states), peaks) / spacing), 0)
        start = np.arange(states) == states - 1
        super().__init__(outcomes, start, policy=[1.0], features={"own": hats})

    def borrow(self, obs: Array, later: Record, borrowed: Array) -> bool:
        borrowed[0] = max(obs[0] + later.next_obs[0] - later.obs[0], 0)
        return bool(borrowed[0] == 0)
