"""Balancing a pole on a cart, step for step the same as Gymnasium's CartPole-v1."""

import math

from ..kernels import Array, Record, kernel
from ..kernels.random import uniform
from .problem import Problem, add_step
from .spaces import Spaces

GRAVITY = 9.8
POLE_MASS = 0.1
TOTAL_MASS = 1.1
HALF_LENGTH = 0.5
FORCE = 10.0
SECONDS_PER_STEP = 0.02
TRACK_END = 2.4
FALLEN_ANGLE = math.radians(12)


class CartPole(Problem):
    """State: position, velocity, angle, angular velocity. Actions: push left, push right."""

    state_size = 4
    time_limit = 500

    def __init__(self) -> None:
        high = [2 * TRACK_END, math.inf, 2 * FALLEN_ANGLE, math.inf]
        self.spaces = Spaces.box([-bound for bound in high], high, actions=2)

    def reset(self, state: Array, rng: Array) -> None:
        for i in range(4):
            state[i] = -0.05 + 0.1 * uniform(rng)

    def step(self, state: Array, action: int, rng: Array) -> tuple[float, int]:
        velocity, angle, spin = state[1], state[2], state[3]
        cos, sin = math.cos(angle), math.sin(angle)
        force = FORCE if action == 1 else -FORCE
        push = (force + POLE_MASS * HALF_LENGTH * spin**2 * sin) / TOTAL_MASS
        inertia = HALF_LENGTH * (4.0 / 3.0 - POLE_MASS * cos**2 / TOTAL_MASS)
        angular_acceleration = (GRAVITY * sin - cos * push) / inertia
        acceleration = push - POLE_MASS * HALF_LENGTH * angular_acceleration * cos / TOTAL_MASS

        state[0] += SECONDS_PER_STEP * velocity
        state[1] += SECONDS_PER_STEP * acceleration
        state[2] += SECONDS_PER_STEP * spin
        state[3] += SECONDS_PER_STEP * angular_acceleration
        return 1.0, _has_fallen(state)

    def borrow(self, obs: Array, later: Record, borrowed: Array) -> bool:
        add_step(obs, later, borrowed)
        return _has_fallen(borrowed)


@kernel
def _has_fallen(state: Array) -> bool:
    return bool(abs(state[0]) > TRACK_END or abs(state[2]) > FALLEN_ANGLE)
