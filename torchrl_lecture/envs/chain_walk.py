"""A slippery chain, the usual first test of least-squares policy iteration."""

from collections.abc import Sequence

import numpy as np

from .finite import FiniteMDP, Outcome

SUCCESS = 0.9


class ChainWalk(FiniteMDP):
    """Left (0) or right (1), reversed one time in ten; the walls block.

    Leaving a `rewarding` state, counted from 1, pays 1. Each step ends the episode with chance
    `stop`. Episodes begin in the first state, or in any if `exploring_starts`.
    """

    time_limit = 100

    def __init__(
        self,
        states: int = 4,
        rewarding: Sequence[int] = (2, 3),
        stop: float = 0.0,
        exploring_starts: bool = False,
    ) -> None:
        outcomes = [
            Outcome(s, action, chance * share, reached, float(s + 1 in rewarding), ends)
            for s in range(states)
            for action, move in enumerate((-1, 1))
            for reached, chance in zip(
                np.clip([s + move, s - move], 0, states - 1), (SUCCESS, 1 - SUCCESS), strict=True
            )
            for ends, share in ((False, 1 - stop), (True, stop))
        ]
        start = np.full(states, 1 / states) if exploring_starts else np.arange(states) == 0
        super().__init__(outcomes, start)
