"""Where a lane gets the model's outputs from."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np
from torch import Tensor

from ..features import Basis
from ..features.basis import encode
from ..kernels import Array, Compilable, Frozen, Record, compile_kernel, dispatch, kernel
from ..kernels.arrays import copy_into, inner, padded_rows

predict = dispatch("predict")
evaluate = dispatch("evaluate")


class Encoded(NamedTuple):
    """Room for the features of one observation."""

    indices: Array
    values: Array


class Predictor(Compilable):
    """For policies that need no model."""

    kernel_methods: ClassVar[tuple[str, ...]] = ("predict",)

    def predict(self, lane: Record, obs: Array) -> bool:
        """Write the outputs at `obs` into lane.values. False means: ask again after `answer`."""
        return True

    def answer(self, lanes: Array) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        """Catch up with weights that live on another device."""


class CompiledPredictor(Predictor):
    """A model evaluated in compiled code. Row r of `weights` is run r's; on the CPU, in place."""

    kernel_methods = ("predict", "evaluate")

    def __init__(self, basis: Basis, weights: Tensor, outputs: int, lanes: int) -> None:
        self._source, self._here = weights, weights.cpu()
        self.basis, self.weights, self.outputs = basis, self._here.numpy(), outputs
        self.indices = padded_rows(lanes, basis.entries, np.uint32)
        self.values = padded_rows(lanes, basis.entries, np.float64)

    def predict(self, lane: Record, obs: Array) -> bool:
        evaluate(self, lane.run, lane.slot, obs, lane.values)
        return True

    def refresh(self) -> None:
        if self._here is not self._source:
            self._here.copy_(self._source)

    def evaluate(self, run: int, slot: int, obs: Array, outputs: Array) -> None:
        """`slot` picks scratch space that no other thread uses."""
        raise NotImplementedError


class LinearPredictor(CompiledPredictor):
    def evaluate(self, run: int, slot: int, obs: Array, outputs: Array) -> None:
        features = Encoded(self.indices[slot], self.values[slot])
        encode(self.basis, obs, features.indices, features.values)
        for action in range(self.outputs):
            outputs[action] = dot(self.basis, self.weights[run], 0, features, action)

    def tabulate(self, observations: Array) -> Array:
        """Every run's outputs [runs, N, outputs]. Each observation is encoded once."""
        indices, values = self.basis.sparse(observations)
        table = np.empty((len(self.weights), len(observations), self.outputs))
        args = (self.basis.kernel_form, self.weights, indices.astype(np.uint32), values, table)
        compile_kernel(_tabulate, *args)(*args)
        return table


def _tabulate(basis: Frozen, weights: Array, indices: Array, values: Array, table: Array) -> None:
    for run in range(len(table)):
        for row in range(len(indices)):
            features = Encoded(indices[row], values[row])
            for action in range(table.shape[2]):
                table[run, row, action] = dot(basis, weights[run], 0, features, action)


class TorchPredictor(Predictor):
    """Any model: lanes pause at their question, and one forward pass answers them all."""

    def __init__(self, forward: Callable[[Array], Array]) -> None:
        self._forward = forward

    def predict(self, lane: Record, obs: Array) -> bool:
        lane.asking = not lane.answered
        lane.answered = False
        copy_into(lane.query, obs)
        return not lane.asking

    def answer(self, lanes: Array) -> None:
        outputs = self._forward(lanes["query"])
        lanes["values"][:, : outputs.shape[1]] = outputs
        lanes["answered"] = lanes["asking"]


@kernel
def entry(basis: Frozen, origin: int, features: Encoded, action: int, k: int) -> tuple[int, float]:
    """The weight's index and the value of the k-th active feature of (s, action), if sparse."""
    # Unsigned indices spare Numba's check for negative ones.
    if basis.actions:
        position = np.uint64(action * basis.active + k)
    else:
        position, origin = np.uint64(k), origin + action * basis.size
    return np.uint64(origin + features.indices[position]), features.values[position]  # type: ignore


@kernel
def block(basis: Frozen, origin: int, features: Encoded, action: int) -> tuple[int, Array]:
    """The first weight's index and all the values of (s, action), if dense."""
    offset = action * basis.size
    first = offset if basis.actions else 0
    return origin + offset - first, features.values[first : first + basis.size]


@kernel
def dot(basis: Frozen, vector: Array, origin: int, features: Encoded, action: int) -> float:
    """vector[origin:] · x(s, action)."""
    if basis.dense:
        start, values = block(basis, origin, features, action)
        return inner(vector[start:], values)
    total = 0.0
    for k in range(basis.active):
        index, value = entry(basis, origin, features, action, k)
        total += vector[index] * value
    return total
