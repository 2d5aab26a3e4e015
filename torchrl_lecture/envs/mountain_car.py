"""Rocking a weak car out of a valley, step for step the same as Gymnasium's MountainCar-v0."""

import math

from ..kernels import Array, Record, kernel
from ..kernels.random import uniform
from .problem import Problem, add_step
from .spaces import Spaces

LEFT_WALL = -1.2
RIGHT_WALL = 0.6
GOAL = 0.5
MAX_SPEED = 0.07
FORCE = 0.001
GRAVITY = 0.0025


class MountainCar(Problem):
    """State: position, velocity. Actions: accelerate left, coast, accelerate right."""

    state_size = 2
    time_limit = 200

    def __init__(self) -> None:
        self.spaces = Spaces.box([LEFT_WALL, -MAX_SPEED], [RIGHT_WALL, MAX_SPEED], actions=3)

    def reset(self, state: Array, rng: Array) -> None:
        state[0] = -0.6 + 0.2 * uniform(rng)
        state[1] = 0.0

    def step(self, state: Array, action: int, rng: Array) -> tuple[float, int]:
        velocity = state[1] + ((action - 1) * FORCE - GRAVITY * math.cos(3 * state[0]))
        velocity = min(max(velocity, -MAX_SPEED), MAX_SPEED)
        state[0], state[1] = state[0] + velocity, velocity
        return -1.0, _stop_at_walls(state)

    def borrow(self, obs: Array, later: Record, borrowed: Array) -> bool:
        add_step(obs, later, borrowed)
        return _stop_at_walls(borrowed)


@kernel
def _stop_at_walls(state: Array) -> bool:
    """Keep the car on the track, and return whether it has reached the goal."""
    state[0] = min(max(state[0], LEFT_WALL), RIGHT_WALL)
    if state[0] == LEFT_WALL and state[1] < 0:
        state[1] = 0.0
    return bool(state[0] >= GOAL and state[1] >= 0)
