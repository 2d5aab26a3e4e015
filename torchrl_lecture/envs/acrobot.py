"""Swinging up two links, step for step the same as Gymnasium's Acrobot-v1."""

import math

import numpy as np

from ..kernels import Array, kernel
from ..kernels.random import uniform
from .problem import Problem
from .spaces import Spaces

GRAVITY = 9.8
SECONDS_PER_STEP = 0.2
MAX_SPEEDS = (4 * math.pi, 9 * math.pi)
Vector = tuple[float, float, float, float]


class Acrobot(Problem):
    """State: both angles, then both speeds. Actions: a torque of −1, 0 or 1 at the middle joint."""

    state_size = 4
    time_limit = 500
    can_borrow = False  # the observation holds sines and cosines, which cannot be added

    def __init__(self) -> None:
        high = [1.0, 1.0, 1.0, 1.0, *MAX_SPEEDS]
        self.spaces = Spaces.box([-bound for bound in high], high, actions=3)

    def reset(self, state: Array, rng: Array) -> None:
        for i in range(4):
            state[i] = np.float32(-0.1 + 0.2 * uniform(rng))

    def step(self, state: Array, action: int, rng: Array) -> tuple[float, int]:
        torque, h = action - 1.0, SECONDS_PER_STEP
        k1 = _rates(state, (0.0, 0.0, 0.0, 0.0), 0.0, torque)
        k2 = _rates(state, k1, h / 2, torque)
        k3 = _rates(state, k2, h / 2, torque)
        k4 = _rates(state, k3, h, torque)
        for i in range(4):
            state[i] += h / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i])
        for i in range(2):
            state[i] = (state[i] + math.pi) % (2 * math.pi) - math.pi
            state[2 + i] = min(max(state[2 + i], -MAX_SPEEDS[i]), MAX_SPEEDS[i])
        up = -math.cos(state[0]) - math.cos(state[0] + state[1]) > 1.0
        return 0.0 if up else -1.0, up

    def observe(self, state: Array, obs: Array, legal: Array) -> None:
        for i in range(2):
            obs[2 * i], obs[2 * i + 1] = math.cos(state[i]), math.sin(state[i])
            obs[4 + i] = state[2 + i]


@kernel
def _rates(state: Array, slope: Vector, time: float, torque: float) -> Vector:
    """The derivative at state + time · slope, for links of unit mass, length and inertia."""
    upper, lower = state[0] + time * slope[0], state[1] + time * slope[1]
    upper_speed, lower_speed = state[2] + time * slope[2], state[3] + time * slope[3]
    cos, sin = math.cos(lower), math.sin(lower)
    inertia, coupling = 3.5 + cos, 1.25 + 0.5 * cos
    lower_pull = 0.5 * GRAVITY * math.sin(upper + lower)
    swing = sin * lower_speed * (0.5 * lower_speed + upper_speed)
    upper_pull = 1.5 * GRAVITY * math.sin(upper) + lower_pull - swing
    push = torque + coupling / inertia * upper_pull - 0.5 * upper_speed**2 * sin - lower_pull
    lower_acceleration = push / (1.25 - coupling**2 / inertia)
    upper_acceleration = -(coupling * lower_acceleration + upper_pull) / inertia
    return upper_speed, lower_speed, upper_acceleration, lower_acceleration
