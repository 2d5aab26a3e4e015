"""Finite rings, from Zhu and Ying's work on borrowing from the future."""

import math

import numpy as np

from ..kernels import Array, Record
from .finite import FiniteMDP, Outcome

TURNS = range(-3, 4)  # a step of more whole turns is too rare to count


class FiniteRing(FiniteMDP):
    def borrow(self, obs: Array, later: Record, borrowed: Array) -> bool:
        borrowed[0] = (obs[0] + later.next_obs[0] - later.obs[0]) % self.states
        return False


class DiscreteRing(FiniteRing):
    """At the angle φ, go up one state with chance ½ − sin(φ)/5 or else down. r = 1 + cos φ."""

    def __init__(self, states: int = 32) -> None:
        outcomes = [
            Outcome(
                s, 0, 0.5 - move * math.sin(angle) / 5, (s + move) % states, 1 + math.cos(angle)
            )
            for s, angle in enumerate(angles(states))
            for move in (1, -1)
        ]
        super().__init__(outcomes, start=np.full(states, 1 / states), policy=[1.0])


class ControlRing(FiniteRing):
    """Action 0 drifts up a state, action 1 down; then N(0, 1) radians, rounded. r = 1 + sin s′.

    Its policy takes action 0 with chance ½ + sin(s)/5. Use policy=none for control.
    """

    def __init__(self, states: int = 32) -> None:
        width, sines = 2 * math.pi / states, np.sin(angles(states))

        def below(cells: float) -> float:
            return sum(
                math.erf((cells + turn * states) * width / math.sqrt(2)) / 2 for turn in TURNS
            )

        slips = [below(cells + 0.5) - below(cells - 0.5) for cells in range(states)]
        outcomes = [
            Outcome(s, action, slips[(reached - s - drift) % states], reached, 1 + sines[reached])
            for s in range(states)
            for action, drift in enumerate((1, -1))
            for reached in range(states)
        ]
        policy = 0.5 + np.outer(sines, [1, -1]) / 5
        super().__init__(outcomes, start=np.full(states, 1 / states), policy=policy)


def angles(count: int) -> Array:
    return np.arange(count) * (2 * math.pi / count)
