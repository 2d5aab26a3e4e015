"""The Markov reward process that a policy makes of a finite MDP."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..envs import FiniteMDP
from ..errors import UsageError
from ..kernels import Array
from .solve import discounted_sum

LONG_RUN = 1 - 1e-8  # visits discounted by this are, normalised, the long-run share
LONGEST_UNROLLED = 10_000


class Chain:
    """Its nodes are the states or, with `action_values`, the pairs state × actions + action.

    `policy` and `behaviour` are probabilities [states, actions]; by default, the problem's own.
    Edge i leads from source[i] to target[i], or out of the episode where not continues[i].
    """

    def __init__(
        self,
        mdp: FiniteMDP,
        gamma: float,
        policy: ArrayLike | None = None,
        behaviour: ArrayLike | None = None,
        action_values: bool = False,
    ) -> None:
        if policy is None:
            if mdp.policy is None:
                raise UsageError(f"{type(mdp).__name__} has no policy of its own; pass policy=.")
            policy, behaviour = mdp.policy, mdp.behaviour if behaviour is None else behaviour
        self.mdp, self.gamma, self.action_values = mdp, gamma, action_values
        self.policy = np.broadcast_to(np.asarray(policy, float), mdp.legal.shape)
        self.behaviour = np.broadcast_to(
            np.asarray(policy if behaviour is None else behaviour, float), mdp.legal.shape
        )
        if action_values:
            next_policy = np.where(
                mdp.terminated[:, None], np.arange(mdp.actions) == 0, self.policy[mdp.next_state]
            )
            rows, next_action = np.nonzero(next_policy)
            self.source = mdp.pair[rows]
            self.target = mdp.next_state[rows] * mdp.actions + next_action
            chance = next_policy[rows, next_action]
        else:
            rows = np.flatnonzero(self.policy.ravel()[mdp.pair])
            self.source, self.target = mdp.pair[rows] // mdp.actions, mdp.next_state[rows]
            chance = self.policy.ravel()[mdp.pair[rows]]
        self.size = mdp.states * (mdp.actions if action_values else 1)
        self.probability = mdp.probability[rows] * chance
        self.reward, self.continues = mdp.reward[rows], ~mdp.terminated[rows]

    @cached_property
    def step(self) -> Any:
        """P, sparse. A row sums to less than 1 by the chance of ending."""
        going = self.continues
        edges = self.probability[going], (self.source[going], self.target[going])
        return sparse.csr_array(edges, shape=(self.size, self.size))

    @cached_property
    def rewards(self) -> Array:
        return np.bincount(self.source, self.probability * self.reward, self.size)

    @cached_property
    def values(self) -> Array:
        """V^π or Q^π."""
        return discounted_sum(self.step, self.rewards, self.gamma)

    @cached_property
    def weights(self) -> Array:
        """d: each node's share of the steps taken under the behaviour, time limit included."""
        arrivals = Chain(self.mdp, self.gamma, self.behaviour).step.T
        if 0 < self.mdp.time_limit <= LONGEST_UNROLLED:
            visits = present = self.mdp.start
            for _ in range(self.mdp.time_limit - 1):
                present = arrivals @ present
                visits = visits + present
        else:
            visits = np.maximum(discounted_sum(arrivals, self.mdp.start, LONG_RUN), 0.0)
        shares = (visits[:, None] * self.behaviour).ravel() if self.action_values else visits
        return np.asarray(shares / shares.sum())

    def residuals(self, estimates: Array) -> Array:
        """δ̄, the expected TD error at each node, for estimates [..., nodes]."""
        return np.asarray(self.rewards + self.gamma * (self.step @ estimates.T).T - estimates)

    def value_error(self, estimates: Array) -> Array:
        return self.norm(estimates - self.values)

    def bellman_error(self, estimates: Array) -> Array:
        return self.norm(self.residuals(estimates))

    def norm(self, errors: Array) -> Array:
        """The root mean square under d."""
        visited = self.weights > 0
        return np.asarray(np.sqrt((errors[..., visited] ** 2 * self.weights[visited]).sum(-1)))
