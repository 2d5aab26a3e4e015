"""Any Gymnasium environment, stepped in Python from inside the compiled loops."""

from __future__ import annotations

import copy
from array import array
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import wrappers

from ..kernels import Array
from ..kernels.arrays import copy_into
from ..kernels.callback import Callback, call_python
from ..kernels.random import random_bits
from .problem import FAILED, RUNNING, TERMINATED, TRUNCATED, Problem
from .spaces import Spaces

Env = gym.Env[Any, Any]
TRANSPARENT = (wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker)


def peel(env: Env) -> tuple[Env, int]:
    """The environment under the wrappers that change nothing but its time limit, and that limit."""
    limits = []
    while isinstance(env, TRANSPARENT):
        if isinstance(env, wrappers.TimeLimit):
            limits.append(env._max_episode_steps)
        env = env.env
    return env, min(limits, default=0)


class GymProblem(Problem):
    """The state vector holds only a slot number; the slot holds an environment from `make`.

    Every episode is reset with a seed of its own. That seed and the actions since are enough to
    bring the episode back, also in environments that cannot be copied.
    """

    thread_safe = False

    def __init__(self, make: Callable[[], Env], sample: Env) -> None:
        self._make = make
        self.spaces = Spaces.of(sample.observation_space, sample.action_space)
        inner, self.time_limit = peel(sample)
        self.can_branch = hasattr(inner, "sample_step")

    def instance(self, states: Array) -> GymProblem:
        states[:, 0] = np.arange(len(states))
        twin = copy.copy(self)
        twin._open(len(states))
        return twin

    def _open(self, slots: int) -> None:
        self._envs = [peel(self._make())[0] for _ in range(slots)]
        self._seeds = [0] * slots
        self._actions = [array("i") for _ in range(slots)]
        self._callbacks = [Callback(f) for f in (self._reset, self._step, self._branch)]
        self.on_reset, self.on_step, self.on_branch = (c.address for c in self._callbacks)
        # Python and the kernels pass everything else through these.
        self.obs: Array = np.zeros(self.spaces.dimensions, self.spaces.dtype)
        self.legal = np.ones(self.spaces.actions, bool)
        self.result = np.zeros(2)
        self.branch_seed = np.zeros(1, np.uint64)
        self._masked = False

    def reset(self, state: Array, rng: Array) -> None:
        seed = np.int64(random_bits(rng) >> np.uint64(33))  # 31 bits suit any generator
        if not call_python(self.on_reset, int(state[0]), int(seed)):
            self.obs[0] = np.nan  # halts the lane, which then finds `error`

    def step(self, state: Array, action: int, rng: Array) -> tuple[float, int]:
        succeeded = call_python(self.on_step, int(state[0]), action)
        return self.result[0], int(self.result[1]) if succeeded else FAILED

    def branch(self, state: Array, action: int, rng: Array) -> tuple[float, int]:
        self.branch_seed[0] = random_bits(rng)
        succeeded = call_python(self.on_branch, int(state[0]), action)
        return self.result[0], int(self.result[1]) if succeeded else FAILED

    def observe(self, state: Array, obs: Array, legal: Array) -> None:
        copy_into(obs, self.obs)
        copy_into(legal, self.legal)

    def _reset(self, slot: int, seed: int) -> None:
        self._seeds[slot], self._actions[slot] = seed, array("i")
        self._show(*self._envs[slot].reset(seed=seed))

    def _step(self, slot: int, action: int) -> None:
        self._actions[slot].append(action)
        self._report(*self._envs[slot].step(action + self.spaces.first_action))

    def _branch(self, slot: int, action: int) -> None:
        env: Any = self._envs[slot]
        rng = np.random.default_rng(self.branch_seed[0])
        self._report(*env.sample_step(action + self.spaces.first_action, rng))

    def _report(self, obs: Any, reward: Any, terminated: bool, truncated: bool, info: Any) -> None:
        self.result[0] = reward
        self.result[1] = TERMINATED if terminated else TRUNCATED if truncated else RUNNING
        self._show(obs, info)

    def _show(self, obs: Any, info: dict[str, Any]) -> None:
        self.obs[:] = self.spaces.flatten(obs)
        self._masked = self._masked or "action_mask" in info
        if self._masked:
            self.legal[:] = info.get("action_mask", True)

    @property
    def error(self) -> BaseException | None:
        return next((callback.error for callback in self._callbacks if callback.error), None)

    def history(self, slot: int) -> Any:
        return {"seed": self._seeds[slot], "actions": np.array(self._actions[slot])}

    def replay(self, slot: int, history: Any, obs: Array, noise: Sequence[int] = ()) -> bool:
        self._reset(slot, history["seed"])
        for action in history["actions"].tolist():
            self._step(slot, action)
            if self.result[1] != RUNNING:
                return False
        if len(noise):
            self._envs[slot].np_random = np.random.default_rng(noise)
        return np.array_equal(self.obs, obs)

    def close(self) -> None:
        for env in self._envs:
            env.close()
