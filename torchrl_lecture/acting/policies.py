"""Policies as kernels: each writes the probability of every action."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..envs import Spaces
from ..kernels import Array, Compilable, Frozen, compile_kernel, dispatch
from ..kernels.arrays import best_legal, copy_into
from ..kernels.callback import Callback, call_python
from .predictors import CompiledPredictor, evaluate

probabilities = dispatch("probabilities")
steer = dispatch("steer")


class Policy(Compilable):
    kernel_methods = ("probabilities", "steer")
    kernel_constants = ("uses_values",)
    uses_values = False

    def probabilities(
        self, obs: Array, legal: Array, values: Array, epsilon: float, out: Array
    ) -> None:
        """`values` are the outputs at `obs` of the model in training."""
        raise NotImplementedError

    def steer(self, values: Array, rng: Array, control: Array, command: Array) -> None:
        """For vector actions: write one as it was drawn, and as the environment takes it."""

    @property
    def error(self) -> BaseException | None:
        """Why the probabilities are NaN."""
        return None

    @cached_property
    def _frozen(self) -> Frozen:
        return self.freeze()

    def tabulate(
        self, observations: Array, legal: Array, values: Array | None = None, epsilon: float = 0.0
    ) -> Array:
        """Probabilities [N, actions] for N observations."""
        out = np.zeros(legal.shape)
        values = out.copy() if values is None else values
        args = (
            self._frozen,
            np.ascontiguousarray(observations, float),
            np.ascontiguousarray(legal, np.uint8),
            np.ascontiguousarray(values, float),
            epsilon,
            out,
        )
        compile_kernel(_tabulate, *args)(*args)
        if self.error:
            raise self.error
        return out


class Fixed(Policy):
    """Probabilities for all states alike, or a row for each state. Illegal actions drop out."""

    def __init__(self, table: ArrayLike) -> None:
        self.table = np.atleast_2d(np.array(table, float))

    def probabilities(
        self, obs: Array, legal: Array, values: Array, epsilon: float, out: Array
    ) -> None:
        row = int(obs[0]) if len(self.table) > 1 else 0
        total = 0.0
        for action in range(len(out)):
            out[action] = self.table[row, action] * legal[action]
            total += out[action]
        for action in range(len(out)):
            out[action] = out[action] / total if total > 0.0 else 0.0


class EpsilonGreedy(Policy):
    """Spreads ε over the legal actions and the rest over the best. Not `exploring`: ε is 0."""

    uses_values = True

    def __init__(self, exploring: bool = True) -> None:
        self.exploring = exploring

    def probabilities(
        self, obs: Array, legal: Array, values: Array, epsilon: float, out: Array
    ) -> None:
        epsilon = epsilon if self.exploring else 0.0
        best = best_legal(values, legal)
        allowed, tied = 0, 0.0
        for action in range(len(out)):
            out[action] = legal[action] & ((action == best) | (values[action] == values[best]))
            allowed += legal[action]
            tied += out[action]
        explore, exploit = epsilon / max(allowed, 1), (1.0 - epsilon) / max(tied, 1.0)
        for action in range(len(out)):
            out[action] = explore * legal[action] + exploit * out[action]


class Greedy(Policy):
    """Always the first best action: how a finished agent acts."""

    uses_values = True

    def probabilities(
        self, obs: Array, legal: Array, values: Array, epsilon: float, out: Array
    ) -> None:
        best = best_legal(values, legal)
        for action in range(len(out)):
            out[action] = action == best


class Softmax(Policy):
    """Takes the model's outputs as logits."""

    uses_values = True

    def probabilities(
        self, obs: Array, legal: Array, values: Array, epsilon: float, out: Array
    ) -> None:
        highest, total = values[best_legal(values, legal)], 0.0
        for action in range(len(out)):
            out[action] = math.exp(values[action] - highest) if legal[action] else 0.0
            total += out[action]
        for action in range(len(out)):
            out[action] /= total


class Saved(Policy):
    """Acts by `head` on the outputs of a model of its own."""

    thread_safe = False

    def __init__(self, model: CompiledPredictor, head: Policy, epsilon: float) -> None:
        self.model, self.head, self.epsilon = model, head, float(epsilon)
        self.outputs = np.zeros(model.outputs)

    def steer(self, values: Array, rng: Array, control: Array, command: Array) -> None:
        steer(self.head, self.outputs, rng, control, command)

    def probabilities(
        self, obs: Array, legal: Array, values: Array, epsilon: float, out: Array
    ) -> None:
        evaluate(self.model, 0, 0, obs, self.outputs)
        probabilities(self.head, obs, legal, self.outputs, self.epsilon, out)


class InPython(Policy):
    """Asks `function(flat observation, legal)` for the probabilities."""

    thread_safe = False

    def __init__(self, function: Callable[[Array, Array], Array], spaces: Spaces) -> None:
        self.obs: Array = np.zeros(spaces.dimensions, spaces.dtype)
        self.legal, self.reply = np.ones(spaces.actions, bool), np.zeros(spaces.actions)
        self._callback = Callback(lambda *_: np.copyto(self.reply, function(self.obs, self.legal)))
        self.address = self._callback.address

    def probabilities(
        self, obs: Array, legal: Array, values: Array, epsilon: float, out: Array
    ) -> None:
        copy_into(self.obs, obs)
        copy_into(self.legal, legal)
        if not call_python(self.address, 0, 0):
            self.reply[0] = np.nan
        copy_into(out, self.reply)

    @property
    def error(self) -> BaseException | None:
        return self._callback.error


def _tabulate(
    policy: Frozen, observations: Array, legal: Array, values: Array, epsilon: float, out: Array
) -> None:
    for i in range(len(out)):
        probabilities(policy, observations[i], legal[i], values[i], epsilon, out[i])
