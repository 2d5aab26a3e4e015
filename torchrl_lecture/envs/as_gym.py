"""A Problem as an ordinary Gymnasium environment."""

from typing import Any

import gymnasium as gym
import numpy as np

from ..kernels import Array
from ..kernels.random import WORDS
from .problem import Problem, observe, reset, step

StepResult = tuple[Any, float, bool, bool, dict[str, Any]]


class ProblemEnv(gym.Env[Any, Any]):
    """Runs the kernels as plain Python. The time limit is left to a TimeLimit wrapper.

    An action that the mask forbids counts as the first legal one.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.observation_space, self.action_space = problem.spaces.in_gymnasium()
        self.state = np.zeros(problem.state_size)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._words = _words(self.np_random)
        with np.errstate(over="ignore"):  # the generator's arithmetic wraps around
            reset(self._frozen(), self.state, self._words)
        return self._show(self.state)

    def step(self, action: Any) -> StepResult:
        return self._advance(self.state, action, self._words)

    def sample_step(self, action: Any, rng: np.random.Generator) -> StepResult:
        """What `step` might return, with noise from `rng`. The episode stays where it is."""
        return self._advance(self.state.copy(), action, _words(rng))

    def _advance(self, state: Array, action: Any, words: Array) -> StepResult:
        if not self.problem.spaces.controls:
            legal = self._show(state)[1]["action_mask"]
            action = int(action) if legal[action] else int(legal.argmax())
        with np.errstate(over="ignore"):
            reward, terminated = step(self._frozen(), state, action, words)
        obs, info = self._show(state)
        return obs, float(reward), bool(terminated), False, info

    def _show(self, state: Array) -> tuple[Any, dict[str, Any]]:
        spaces = self.problem.spaces
        obs: Array = np.zeros(spaces.dimensions, spaces.dtype)
        legal = np.ones(spaces.actions, np.int8)
        observe(self._frozen(), state, obs, legal)
        return spaces.unflatten(obs), {} if spaces.controls else {"action_mask": legal}

    def _frozen(self) -> Any:
        if "_kernels" not in vars(self):
            self._kernels = self.problem.freeze()
        return self._kernels

    def __getstate__(self) -> dict[str, Any]:
        """The frozen problem's type exists only in this process."""
        return {name: value for name, value in vars(self).items() if name != "_kernels"}


def _words(rng: np.random.Generator) -> Array:
    return rng.integers(2**64, size=WORDS, dtype=np.uint64)
