"""The best that can be done in a finite MDP, and what a given policy does."""

import numpy as np

from ..envs import FiniteMDP
from ..kernels import Array
from .chain import Chain

MOST_SWEEPS = 100_000


def action_values(mdp: FiniteMDP, gamma: float, values: Array) -> Array:
    """E[r + γV(s′)] for each state and action; −inf for illegal actions."""
    returns = mdp.reward + gamma * np.where(mdp.terminated, 0.0, values[mdp.next_state])
    q = np.bincount(mdp.pair, mdp.probability * returns, mdp.legal.size)
    return np.where(mdp.legal, q.reshape(mdp.legal.shape), -np.inf)


def optimal_values(mdp: FiniteMDP, gamma: float) -> Array:
    """Q* [states, actions] by value iteration; NaN if it never settles."""
    values = np.zeros(mdp.states)
    sweeps = min(MOST_SWEEPS, max(10**9 // len(mdp.pair), 100))
    for _ in range(sweeps):
        q = action_values(mdp, gamma, values)
        previous, values = values, np.where(mdp.legal.any(axis=1), q.max(axis=1), 0.0)
        if np.abs(values - previous).max() <= 1e-13 * max(np.abs(values).max(), 1.0):
            return q
    return np.full(mdp.legal.shape, np.nan)


def start_value(mdp: FiniteMDP, gamma: float, policy: Array) -> float:
    """The expected discounted return of `policy` from the start, without a time limit."""
    values, starts = Chain(mdp, gamma, policy).values, mdp.start_states
    return float(mdp.start[starts] @ values[starts])
