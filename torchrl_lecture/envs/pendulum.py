"""Swinging up a pendulum, step for step the same as Gymnasium's Pendulum-v1."""

import math

import numpy as np
from gymnasium import spaces

from ..kernels import Array
from ..kernels.random import uniform
from .problem import SteeredProblem
from .spaces import Spaces

GRAVITY = 10.0
MAX_SPEED = 8.0
MAX_TORQUE = 2.0
SECONDS_PER_STEP = 0.05


class Pendulum(SteeredProblem):
    """State: the angle from upright, and its speed. Action: a torque."""

    state_size = 2
    time_limit = 200
    can_borrow = False  # the observation holds a sine and a cosine, which cannot be added

    def __init__(self) -> None:
        high = np.array([1.0, 1.0, MAX_SPEED], np.float32)
        self.spaces = Spaces.of(spaces.Box(-high, high), spaces.Box(-MAX_TORQUE, MAX_TORQUE, (1,)))

    def reset(self, state: Array, rng: Array) -> None:
        state[0], state[1] = math.pi * (2 * uniform(rng) - 1), 2 * uniform(rng) - 1

    def step(self, state: Array, action: Array, rng: Array) -> tuple[float, int]:
        torque = min(max(float(action[0]), -MAX_TORQUE), MAX_TORQUE)
        angle = (state[0] + math.pi) % (2 * math.pi) - math.pi
        cost = angle**2 + 0.1 * state[1] ** 2 + 0.001 * torque**2
        speed = state[1] + (1.5 * GRAVITY * math.sin(state[0]) + 3.0 * torque) * SECONDS_PER_STEP
        state[1] = min(max(speed, -MAX_SPEED), MAX_SPEED)
        state[0] += state[1] * SECONDS_PER_STEP
        return -cost, False

    def observe(self, state: Array, obs: Array, legal: Array) -> None:
        obs[0], obs[1], obs[2] = math.cos(state[0]), math.sin(state[0]), state[1]
