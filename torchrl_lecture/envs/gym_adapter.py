"""Any Gymnasium environment, stepped in Python from inside the compiled loops."""

from __future__ import annotations

import copy
from array import array
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import wrappers

from ..kernels import Array, Record
from ..kernels.arrays import copy_into
from ..kernels.callback import Callback, call_python
from ..kernels.random import random_bits
from .problem import FAILED, RUNNING, TERMINATED, TRUNCATED, Problem
from .remote import MOST_SUBPROCESSES, RemoteEnv, is_slow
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
    subprocesses: bool | None = None  # None: if steps are slow

    def __init__(self, make: Callable[[], Env], sample: Env) -> None:
        self._make = make
        self.spaces = Spaces.of(sample.observation_space, sample.action_space)
        inner, self.time_limit = peel(sample)
        self.can_branch = hasattr(inner, "sample_step") and not self.spaces.controls

    def instance(self, states: Array) -> GymProblem:
        states[:, 0] = np.arange(len(states))
        twin = copy.copy(self)
        twin._open(len(states))
        return twin

    def _open(self, slots: int) -> None:
        def make() -> Env:
            return peel(self._make())[0]

        if self.subprocesses is None:
            self.subprocesses = 1 < slots <= MOST_SUBPROCESSES and is_slow(make)
        self.thread_safe = self.waits = self.subprocesses
        self._envs: list[Any] = [RemoteEnv(make) if self.waits else make() for _ in range(slots)]
        self._seeds = [0] * slots
        self._actions = [array("d") for _ in range(slots)]
        self._callbacks = [Callback(f) for f in (self._reset, self._step, self._branch)]
        self.on_reset, self.on_step, self.on_branch = (c.address for c in self._callbacks)
        # Python and the kernels pass everything else through these, which have a row a slot.
        self.obs: Array = np.zeros((slots, self.spaces.dimensions), self.spaces.dtype)
        self.legal = np.ones((slots, self.spaces.actions), bool)
        self.command = np.zeros((slots, self.spaces.controls))
        self.reward, self.outcome = np.zeros(slots), np.zeros(slots, np.int64)
        self.branch_seed = np.zeros(slots, np.uint64)
        self._write, self._rows, self._masked = self.spaces.writer(), list(self.obs), False

    def reset(self, state: Array, rng: Array) -> None:
        seed = np.int64(random_bits(rng) >> np.uint64(33))  # 31 bits suit any generator
        failed = not call_python(self.on_reset, int(state[0]), int(seed))
        for action in range(self.legal.shape[1] if failed else 0):
            self.legal[int(state[0]), action] = False  # halts the lane, which then finds `error`

    def execute(self, lane: Record) -> tuple[float, int]:
        slot = int(lane.state[0])
        copy_into(self.command[slot], lane.command)
        succeeded = call_python(self.on_step, slot, lane.transition.action)
        return self.reward[slot], self.outcome[slot] if succeeded else FAILED

    def branch(self, state: Array, action: int, rng: Array) -> tuple[float, int]:
        slot = int(state[0])
        self.branch_seed[slot] = random_bits(rng)
        succeeded = call_python(self.on_branch, slot, action)
        return self.reward[slot], self.outcome[slot] if succeeded else FAILED

    def observe(self, state: Array, obs: Array, legal: Array) -> None:
        copy_into(obs, self.obs[int(state[0])])
        copy_into(legal, self.legal[int(state[0])])

    def _reset(self, slot: int, seed: int) -> None:
        self._seeds[slot], self._actions[slot] = seed, array("d")
        obs, info = self._envs[slot].reset(seed=seed)
        self._report(slot, obs, 0.0, False, False, info)

    def _step(self, slot: int, action: int) -> None:
        if self.spaces.control_space:
            self._actions[slot].extend(self.command[slot].tolist())
            given = self.spaces.control_space.unflatten(self.command[slot])
        else:
            self._actions[slot].append(action)
            given = action + self.spaces.first_action
        self._report(slot, *self._envs[slot].step(given))

    def _branch(self, slot: int, action: int) -> None:
        rng = np.random.default_rng(self.branch_seed[slot])
        self._report(slot, *self._envs[slot].sample_step(action + self.spaces.first_action, rng))

    def _report(
        self, slot: int, obs: Any, reward: Any, terminated: bool, truncated: bool, info: Any
    ) -> None:
        self.reward[slot] = reward
        self.outcome[slot] = TERMINATED if terminated else TRUNCATED if truncated else RUNNING
        self._write(self._rows[slot], obs)
        if self._masked or ("action_mask" in info and not self.spaces.controls):
            self._masked, self.legal[slot] = True, info.get("action_mask", True)

    @property
    def error(self) -> BaseException | None:
        return next((callback.error for callback in self._callbacks if callback.error), None)

    def history(self, slot: int) -> Any:
        return {"seed": self._seeds[slot], "actions": np.array(self._actions[slot])}

    def replay(self, slot: int, history: Any, obs: Array, noise: Sequence[int] = ()) -> bool:
        self._reset(slot, history["seed"])
        for action in np.asarray(history["actions"]).reshape(-1, self.spaces.controls or 1):
            self.command[slot] = action[: self.spaces.controls]
            self._step(slot, int(action[0]))
            if self.outcome[slot] != RUNNING:
                return False
        if len(noise):
            self._envs[slot].np_random = np.random.default_rng(noise)
        return np.array_equal(self.obs[slot], obs)

    def close(self) -> None:
        for env in self._envs:
            env.close()
