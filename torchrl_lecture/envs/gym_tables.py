"""Reading the table `P` that Gymnasium's toy-text environments, and others like them, publish."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..kernels import Array
from .finite import FiniteMDP, Outcome
from .gym_adapter import Env, peel
from .spaces import Spaces

CHECKED_STEPS = 2_000
SAMPLED_STARTS = 10_000


def read_table(env: Env) -> FiniteMDP | None:
    """The environment as a table, or None if it has none or does not behave as its table says."""
    inner: Any
    inner, time_limit = peel(env)
    discrete = all(
        isinstance(s, spaces.Discrete) for s in (env.observation_space, env.action_space)
    )
    # A fickle Taxi passenger changes destination outside P, too rarely for the check to see.
    if not (discrete and hasattr(inner, "P")) or getattr(inner, "fickle_passenger", False):
        return None
    described = Spaces.of(env.observation_space, env.action_space)
    states = int(described.categories[0])
    first_state = described.layout["starts"][0]
    try:
        outcomes = [
            Outcome(state, action, probability, following - first_state, reward, terminated)
            for state in range(states)
            for action in range(described.actions)
            for probability, following, reward, terminated in inner.P[state + first_state][
                action + described.first_action
            ]
        ]
        legal = None
        if hasattr(inner, "action_mask"):
            legal = [inner.action_mask(state + first_state) for state in range(states)]
        table = FiniteMDP(outcomes, _start(inner, states, first_state), legal=legal)
    except (LookupError, TypeError, ValueError):
        return None  # some other thing that happens to be called P
    table.spaces, table.time_limit = described, time_limit
    shape = getattr(inner, "shape", np.shape(getattr(inner, "desc", ())))
    if np.shape(shape) == (2,) and shape[0] * shape[1] == states:
        table.map_shape = tuple(shape)
    return table if _behaves_as(table, inner, first_state) else None


def _start(env: Any, states: int, first_state: int) -> Array:
    if hasattr(env, "initial_state_distrib"):
        return np.asarray(env.initial_state_distrib)
    starts = [env.reset(seed=None if i else 0)[0] - first_state for i in range(SAMPLED_STARTS)]
    return np.bincount(starts, minlength=states) / SAMPLED_STARTS


def _behaves_as(table: FiniteMDP, env: Env, first_state: int) -> bool:
    rng = np.random.default_rng(0)
    age = 0
    for step in range(CHECKED_STEPS):
        if age == 0:
            obs, info = env.reset(seed=None if step else 0)
            if table.start[obs - first_state] == 0:
                return False
        state = int(obs - first_state)
        legal = np.flatnonzero(info.get("action_mask", table.legal[state]))
        if len(legal) == 0 or not np.array_equal(legal, np.flatnonzero(table.legal[state])):
            return False
        action = int(legal[rng.integers(len(legal))])
        obs, reward, terminated, truncated, info = env.step(action + table.spaces.first_action)
        pair = state * table.actions + action
        listed = any(
            (table.next_state[row], table.reward[row], table.terminated[row])
            == (obs - first_state, reward, terminated)
            for row in range(table.first_row[pair], table.first_row[pair + 1])
        )
        if truncated or not listed:
            return False
        age = 0 if terminated or age + 1 == table.time_limit else age + 1
    return True
