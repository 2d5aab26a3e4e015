"""A linear system with normal noise and quadratic costs, under a fixed linear controller."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..errors import UsageError
from ..kernels import Array, kernel
from ..kernels.random import normal
from .problem import Problem
from .spaces import Spaces


class LQG(Problem):
    """s′ = Fs + Ba + noise of covariance Σ,  a = −Ks,  r = −(sᵀQs + aᵀRa).

    The controller is part of the dynamics, which leaves one action. The first state is drawn from
    the stationary distribution.
    """

    def __init__(
        self,
        F: ArrayLike = 0.9,
        B: ArrayLike = 0.0,
        K: ArrayLike = 0.0,
        Q: ArrayLike = 1.0,
        R: ArrayLike = 0.0,
        covariance: ArrayLike = 0.25,
    ) -> None:
        f, b, k, q, r, self.covariance = (
            np.atleast_2d(np.array(matrix, float)) for matrix in (F, B, K, Q, R, covariance)
        )
        self.loop, self.cost, size = f - b @ k, q + k.T @ r @ k, len(f)
        if abs(np.linalg.eigvals(self.loop)).max() >= 1:
            raise UsageError("F − BK is unstable, so the state has no bound; choose another env.K.")
        self.noise = np.linalg.cholesky(self.covariance)
        self.spread = np.linalg.cholesky(_lyapunov(self.loop, self.covariance))
        self.state_size = 2 * size  # the second half is room for the next state
        self.spaces = Spaces.box([-math.inf] * size, [math.inf] * size, actions=1, dtype="f8")
        self.policy = np.ones(1)

    def reset(self, state: Array, rng: Array) -> None:
        for i in range(len(self.loop)):
            state[i] = 0.0
        _add_noise(state, self.spread, rng)

    def step(self, state: Array, action: int, rng: Array) -> tuple[float, int]:
        size, cost = len(self.loop), 0.0
        for i in range(size):
            state[size + i] = 0.0
            for j in range(size):
                cost += state[i] * self.cost[i, j] * state[j]
                state[size + i] += self.loop[i, j] * state[j]
        for i in range(size):
            state[i] = state[size + i]
        _add_noise(state, self.noise, rng)
        return -cost, False

    def true_values(self, observations: Array, gamma: float) -> Array | None:
        """V = −sᵀMs − γ tr(MΣ)/(1 − γ), with M = Q + KᵀRK + γ(F − BK)ᵀM(F − BK)."""
        if gamma == 1:
            return None
        m = _lyapunov(math.sqrt(gamma) * self.loop.T, self.cost)
        constant = gamma * np.trace(m @ self.covariance) / (1 - gamma)
        return np.asarray(-((observations @ m) * observations).sum(-1) - constant)


@kernel
def _add_noise(state: Array, factor: Array, rng: Array) -> None:
    for j in range(len(factor)):
        z = normal(rng)
        for i in range(len(factor)):
            state[i] += factor[i, j] * z


def _lyapunov(a: Array, q: Array) -> Array:
    """X with X = A X Aᵀ + Q."""
    return np.linalg.solve(np.eye(a.size) - np.kron(a, a), q.ravel()).reshape(a.shape)
