"""Diffusions on a circle, from Zhu and Ying's work on borrowing from the future."""

import math
from functools import cached_property

import numpy as np

from ..kernels import Array, Record, dispatch
from ..kernels.random import normal, uniform
from .finite import FiniteMDP
from .problem import Problem
from .rings import TURNS, angles
from .spaces import Spaces

TURN = 2 * math.pi
POINTS_PER_DEVIATION = 4  # sums over such a grid give smooth integrals to rounding
MOST_POINTS = 2048

move = dispatch("move")
pay = dispatch("pay")


class Diffusion(Problem):
    """s′ = s + mean + deviation · z, modulo 2π. Its `table` is a quadrature on an even grid."""

    kernel_methods = (*Problem.kernel_methods, "move", "pay")

    def __init__(self, epsilon: float, actions: int) -> None:
        self.epsilon = float(epsilon)
        self.spaces = Spaces.box([0.0], [TURN], actions, dtype="f8")

    def move(self, angle: float, action: int) -> tuple[float, float]:
        """The mean and the standard deviation of a step."""
        raise NotImplementedError

    def pay(self, angle: float, reached: float) -> float:
        raise NotImplementedError

    def reset(self, state: Array, rng: Array) -> None:
        state[0] = TURN * uniform(rng)

    def step(self, state: Array, action: int, rng: Array) -> tuple[float, int]:
        angle = state[0]
        mean, deviation = move(self, angle, action)
        state[0] = (angle + mean + deviation * normal(rng)) % TURN
        return pay(self, angle, state[0]), False

    def borrow(self, obs: Array, later: Record, borrowed: Array) -> bool:
        borrowed[0] = (obs[0] + later.next_obs[0] - later.obs[0]) % TURN
        return False

    @property
    def table(self) -> FiniteMDP | None:
        if self._grid is not None:
            self._grid.time_limit = self.time_limit
        return self._grid

    @cached_property
    def _grid(self) -> FiniteMDP | None:
        narrowest = min(self.move(angle, 0)[1] for angle in angles(16))
        count = 2 ** math.ceil(math.log2(max(POINTS_PER_DEVIATION * TURN / narrowest, 128)))
        if count > MOST_POINTS:
            return None
        grid, rows = angles(count), []
        points = grid.tolist()
        for state, action in np.ndindex(count, self.spaces.actions):
            mean, deviation = self.move(points[state], action)
            distances = np.add.outer(grid - grid[state] - mean, TURN * np.array(TURNS))
            density = np.exp(-0.5 * np.minimum((distances / deviation) ** 2, 200)).sum(axis=1)
            reached = np.flatnonzero(density > 1e-16)
            rewards = [self.pay(points[state], angle) for angle in grid[reached].tolist()]
            columns = state, action, density[reached] / density.sum(), reached, rewards, False
            rows.append(np.column_stack(np.broadcast_arrays(*columns)))
        start = np.full(count, 1 / count)
        return FiniteMDP(
            np.concatenate(rows), start, policy=self.policy, spaces=self.spaces, observations=grid
        )


class SDERing(Diffusion):
    """s′ = s + 2ε sin s cos s + √ε (1 + cos²s) z,  r = 1 + cos 2s."""

    def __init__(self, epsilon: float = 0.1) -> None:
        super().__init__(epsilon, actions=1)
        self.policy = np.ones(1)

    def move(self, angle: float, action: int) -> tuple[float, float]:
        sin, cos = math.sin(angle), math.cos(angle)
        return 2 * self.epsilon * sin * cos, math.sqrt(self.epsilon) * (1 + cos**2)

    def pay(self, angle: float, reached: float) -> float:
        return 1 + math.cos(2 * angle)


class SteeredRing(Diffusion):
    """s′ = s ± ε + 0.2 √ε z, upwards for action 0.  r = 1 + sin s′."""

    def __init__(self, epsilon: float = TURN / 32) -> None:
        super().__init__(epsilon, actions=2)

    def move(self, angle: float, action: int) -> tuple[float, float]:
        return self.epsilon * (1 - 2 * action), 0.2 * math.sqrt(self.epsilon)

    def pay(self, angle: float, reached: float) -> float:
        return 1 + math.sin(reached)
