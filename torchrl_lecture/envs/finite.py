"""A Markov decision process given by its table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..errors import UsageError
from ..kernels import Array, kernel
from ..kernels.arrays import copy_into
from ..kernels.random import normal, uniform
from .problem import Problem
from .spaces import Spaces


class Outcome(NamedTuple):
    """One row of a table. `next_state` plays no part once `terminated` is true."""

    state: int
    action: int
    probability: float
    next_state: int
    reward: float
    terminated: bool = False
    reward_noise: float = 0.0  # the standard deviation of normal noise around `reward`


class FiniteMDP(Problem):
    """States and actions count from 0. `start` is the probability of starting in each state.

    The agent observes the state's number, or its row of `observations` if `spaces` describes them.
    The outcomes of pair p = state × actions + action are rows first_row[p] to first_row[p + 1].
    """

    map_shape: tuple[int, ...] | None = None  # rows and columns, if the states are cells of a map

    def __init__(
        self,
        outcomes: Iterable[Outcome] | Array,
        start: ArrayLike,
        *,
        legal: ArrayLike | None = None,
        policy: ArrayLike | None = None,
        behaviour: ArrayLike | None = None,
        spaces: Spaces | None = None,
        observations: ArrayLike | None = None,
        features: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        self._features = features or {}
        rows = np.array(outcomes if isinstance(outcomes, np.ndarray) else list(outcomes), float)
        self.start = np.array(start, float)
        self.states, self.actions = len(self.start), int(rows[:, 1].max()) + 1
        self.spaces = spaces or Spaces.finite(self.states, self.actions)
        shown = np.arange(self.states) if observations is None else observations
        self.observations = np.array(shown, float).reshape(self.states, -1)

        rows = rows[rows[:, 2] != 0]
        pair = (rows[:, 0] * self.actions + rows[:, 1]).astype(np.int64)
        rows = rows[np.argsort(pair, kind="stable")]
        self.pair = np.sort(pair)
        self.probability, self.reward = rows[:, 2].copy(), rows[:, 4].copy()
        self.next_state, self.terminated = rows[:, 3].astype(np.int64), rows[:, 5].astype(bool)
        self.reward_noise = rows[:, 6].copy() if rows.shape[1] > 6 else np.zeros(len(rows))
        self.first_row = np.searchsorted(self.pair, np.arange(self.states * self.actions + 1))

        # An action without outcomes is illegal.
        self.legal = (np.diff(self.first_row) > 0).reshape(self.states, self.actions)
        self._check()
        if legal is not None:
            self.legal &= np.asarray(legal, bool)
        self.policy = None if policy is None else np.array(policy, float)
        self.behaviour = None if behaviour is None else np.array(behaviour, float)

        total = np.concatenate([[0.0], np.cumsum(self.probability)])
        self.cumulative = total[1:] - total[self.first_row[self.pair]]
        self.start_states = np.flatnonzero(self.start)
        self.start_cumulative = np.cumsum(self.start[self.start_states])

    def _check(self) -> None:
        named = np.concatenate([self.pair // self.actions, self.next_state])
        if named.min() < 0 or named.max() >= self.states:
            raise UsageError(f"The table names a state outside 0 to {self.states - 1}.")
        sums = np.bincount(self.pair, self.probability, self.legal.size)[self.legal.ravel()]
        negative = min(self.probability.min(), self.start.min()) < 0
        if negative or not np.allclose([*sums, self.start.sum()], 1.0, atol=1e-6):
            raise UsageError("The table's probabilities must be non-negative and sum to 1.")

    @property
    def table(self) -> FiniteMDP:
        return self

    def occupied(self) -> Array:
        """The states that an episode can start in or enter without ending."""
        entered = np.bincount(self.next_state[~self.terminated], minlength=self.states) > 0
        return np.asarray((entered | (self.start > 0)) & self.legal.any(axis=1))

    def feature_sets(self) -> dict[str, Array]:
        return {name: np.array(matrix, float) for name, matrix in self._features.items()}

    def reset(self, state: Array, rng: Array) -> None:
        row = _draw_row(self.start_cumulative, 0, len(self.start_cumulative), rng)
        state[0] = self.start_states[row]

    def step(self, state: Array, action: int, rng: Array) -> tuple[float, int]:
        pair = int(state[0]) * self.actions + action
        row = _draw_row(self.cumulative, self.first_row[pair], self.first_row[pair + 1], rng)
        state[0] = self.next_state[row]
        noise = self.reward_noise[row] * normal(rng) if self.reward_noise[row] else 0.0
        return self.reward[row] + noise, self.terminated[row]

    def observe(self, state: Array, obs: Array, legal: Array) -> None:
        copy_into(obs, self.observations[int(state[0])])
        copy_into(legal, self.legal[int(state[0])])


@kernel
def _draw_row(cumulative: Array, first: int, end: int, rng: Array) -> int:
    threshold = uniform(rng)
    last = end - 1
    while first < last:
        middle = (first + last) // 2
        if cumulative[middle] > threshold:
            last = middle
        else:
            first = middle + 1
    return first
