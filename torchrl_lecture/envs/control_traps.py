"""Tiny control problems, each of which trips one kind of method."""

import numpy as np

from .finite import FiniteMDP, Outcome
from .spaces import Spaces

LEFT, RIGHT = 0, 1


class MaximisationBias(FiniteMDP):
    """From A, right ends with 0 and left goes to B, whose actions each end with N(−0.1, 1).

    The max of B's noisy estimates is positive, which lures Q-learning left.
    """

    def __init__(self, actions: int = 10) -> None:
        a, b = range(2)
        outcomes = [Outcome(a, LEFT, 1.0, b, 0.0), Outcome(a, RIGHT, 1.0, a, 0.0, terminated=True)]
        outcomes += [Outcome(b, i, 1.0, b, -0.1, True, reward_noise=1.0) for i in range(actions)]
        super().__init__(outcomes, start=[1, 0])


class ShortCorridor(FiniteMDP):
    """Three states that look alike, at −1 a step. The middle one swaps left and right.

    No deterministic policy gets out; the best goes right with chance 2 − √2.
    """

    def __init__(self) -> None:
        outcomes = []
        for state in range(3):
            for action in (LEFT, RIGHT):
                reached = max(state + (1 if (action == RIGHT) != (state == 1) else -1), 0)
                outcomes.append(Outcome(state, action, 1.0, reached % 3, -1.0, reached == 3))
        super().__init__(outcomes, [1, 0, 0], spaces=Spaces.finite(1, 2), observations=[0, 0, 0])


class AliasedFork(FiniteMDP):
    """Start in A or C. In A, action 0 ends with −½ and action 1 enters B. B ends with −2, C with 0.

    B and C share a weight, so whichever action is greedy makes the other look better.
    """

    def __init__(self) -> None:
        a, b, c = range(3)
        outcomes = [
            Outcome(a, 0, 1.0, a, -0.5, terminated=True),
            Outcome(a, 1, 1.0, b, 0.0),
            Outcome(b, 0, 1.0, b, -2.0, terminated=True),
            Outcome(c, 0, 1.0, c, 0.0, terminated=True),
        ]
        own = np.eye(3)[[[0, 1], [2, 2], [2, 2]]]
        super().__init__(outcomes, start=[0.5, 0, 0.5], features={"own": own})


class TwoMinima(FiniteMDP):
    """One state, and two actions with features +1 and −1 and rewards −1 and −2.

    The max in the target gives the Bellman error two local minima.
    """

    def __init__(self) -> None:
        outcomes = [Outcome(0, 0, 1.0, 0, -1.0), Outcome(0, 1, 1.0, 0, -2.0)]
        super().__init__(outcomes, start=[1], behaviour=[0.5, 0.5], features={"own": [[[1], [-1]]]})
