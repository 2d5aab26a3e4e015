"""Problems on which semi-gradient TD diverges. Every reward is 0, and so is every true value."""

import numpy as np

from .finite import FiniteMDP, Outcome


class Baird(FiniteMDP):
    """Baird's star. Action 0 goes to one of the six outer states, and action 1 to the centre.

    The policy always takes action 1, and the behaviour one time in seven.
    """

    def __init__(self) -> None:
        centre = 6
        outcomes = [Outcome(s, 0, 1 / 6, outer, 0.0) for s in range(7) for outer in range(6)]
        outcomes += [Outcome(s, 1, 1.0, centre, 0.0) for s in range(7)]
        own = np.column_stack([2 * np.eye(7), np.ones(7)])
        own[centre, centre:] = 1, 2
        super().__init__(
            outcomes,
            start=np.full(7, 1 / 7),
            policy=[0, 1],
            behaviour=[6 / 7, 1 / 7],
            features={"own": own},
        )


class WTo2W(FiniteMDP):
    """One transition, from a state worth w to one worth 2w, seen over and over."""

    time_limit = 1

    def __init__(self) -> None:
        outcomes = [Outcome(0, 0, 1.0, 1, 0.0), Outcome(1, 0, 1.0, 1, 0.0)]
        super().__init__(outcomes, start=[1, 0], policy=[1.0], features={"own": [[1], [2]]})


class Spiral(FiniteMDP):
    """Three states in a circle: stay or move on, with equal chance. It goes with model=spiral."""

    def __init__(self) -> None:
        outcomes = [Outcome(s, 0, 0.5, (s + move) % 3, 0.0) for s in range(3) for move in (0, 1)]
        super().__init__(outcomes, start=np.full(3, 1 / 3), policy=[1.0])
