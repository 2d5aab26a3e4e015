"""Where a lane gets the model's outputs from."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..features import Basis
from ..features.basis import encode
from ..kernels import Array, Compilable, Frozen, Record, dispatch, kernel
from ..kernels.arrays import copy_into, padded_rows

predict = dispatch("predict")


class Encoded(NamedTuple):
    """Room for the features of one observation."""

    indices: Array
    values: Array


class Predictor(Compilable):
    """For policies that need no model."""

    kernel_methods = ("predict",)

    def predict(self, lane: Record, obs: Array) -> bool:
        """Write the outputs at `obs` into lane.values. False means: ask again after `answer`."""
        return True

    def answer(self, lanes: Array) -> None:
        raise NotImplementedError


class LinearPredictor(Predictor):
    """A linear model evaluated in compiled code, for one lane a run.

    `weights` is [runs, outputs × features], and is read in place.
    """

    def __init__(self, basis: Basis, weights: Array, outputs: int) -> None:
        self.basis, self.weights, self.outputs = basis, weights, outputs
        self.indices = padded_rows(len(weights), basis.entries, np.uint32)
        self.values = padded_rows(len(weights), basis.entries, np.float64)

    def predict(self, lane: Record, obs: Array) -> bool:
        linear_outputs(self, lane.run, obs, lane.values)
        return True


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
        lanes["values"] = self._forward(lanes["query"])
        lanes["answered"] = lanes["asking"]


@kernel
def linear_outputs(model: Frozen, run: int, obs: Array, outputs: Array) -> None:
    features = Encoded(model.indices[run], model.values[run])
    encode(model.basis, obs, features.indices, features.values)
    for action in range(model.outputs):
        outputs[action] = dot(model.basis, model.weights[run], 0, features, action)


@kernel
def entry(basis: Frozen, origin: int, features: Encoded, action: int, k: int) -> tuple[int, float]:
    """The weight's index and the value of the k-th active feature of (s, action)."""
    # Unsigned indices spare Numba's check for negative ones.
    if basis.actions:
        position = np.uint64(action * basis.active + k)
    else:
        position, origin = np.uint64(k), origin + action * basis.size
    return np.uint64(origin + features.indices[position]), features.values[position]  # type: ignore


@kernel
def dot(basis: Frozen, vector: Array, origin: int, features: Encoded, action: int) -> float:
    """vector[origin:] · x(s, action)."""
    total = 0.0
    for k in range(basis.active):
        index, value = entry(basis, origin, features, action, k)
        total += vector[index] * value
    return total
