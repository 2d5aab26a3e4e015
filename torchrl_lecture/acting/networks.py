"""Acting with a network. A call into torch for one step costs a hundred times its arithmetic, so
the package's own MLP is evaluated in compiled code, from the weights that torch trains.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from torch import nn

from ..data.batch import Encoder, Features
from ..features.basis import encode
from ..kernels import Array, Frozen, kernel
from ..kernels.arrays import inner, padded_rows
from ..models import MLP, Dueling, FactoredPolicy, GaussianPolicy, Linear, PerAction, SoftmaxPolicy
from ..models.mlp import ACTIVATIONS
from ..models.normalise import LARGEST_SCORE, Normalise
from ..models.runs import Runs
from .predictors import CompiledPredictor, LinearPredictor, Predictor, TorchPredictor

RELU, TANH, ELU, SILU = range(4)  # in the order of ACTIVATIONS
HEADS = (SoftmaxPolicy, FactoredPolicy, PerAction)
LAYERS = (MLP, nn.Sequential, nn.Linear, Normalise, Dueling, GaussianPolicy, *ACTIVATIONS.values())
LARGEST_COMPILED = 2**20  # weights; beyond this, a batched product in torch is faster


def predictor_for(
    runs: Runs,
    encoder: Encoder,
    outputs: int,
    lanes: int,
    forward: Callable[[Features], Array] | None = None,
) -> Predictor:
    """Evaluates every run's model, for `lanes` lanes that are ordered by run.

    `forward` may be a faster form of `runs.outputs`.
    """
    model = runs.module(0).model
    kinds = [type(part) for part in model.modules() if type(part) not in HEADS]
    if kinds == [Linear]:
        return LinearPredictor(encoder.basis, runs.weights, outputs, lanes)
    ours = (
        kinds.count(MLP) == 1 and set(kinds) <= set(LAYERS) and runs.model_size <= LARGEST_COMPILED
    )
    if ours and _is_plain(model):
        return MLPPredictor(runs, encoder, outputs, lanes)
    return TorchPredictor(partial(_answer, forward or runs.outputs, len(runs), encoder))


def _is_plain(model: nn.Module) -> bool:
    """A user may have put layers around an MLP, or changed its own."""
    mlp = next(part for part in model.modules() if type(part) is MLP)
    layers = [part for part in model.modules() if type(part) in (nn.Linear, *ACTIVATIONS.values())]
    return layers == list(mlp) and list(map(repr, layers)) == mlp.as_built


def _answer(
    forward: Callable[[Features], Array], runs: int, encoder: Encoder, queries: Array
) -> Array:
    return forward(encoder(queries.reshape(runs, -1, queries.shape[-1]))).reshape(len(queries), -1)


class MLPPredictor(CompiledPredictor):
    def __init__(self, runs: Runs, encoder: Encoder, outputs: int, lanes: int) -> None:
        super().__init__(encoder.basis, runs.weights, outputs, lanes)
        parts: dict[str, Any] = dict(runs.module(0).model.named_modules(prefix="model"))

        def offset(kind: type, name: str) -> int:
            paths = [f"{path}.{name}" for path, part in parts.items() if type(part) is kind]
            return runs.offsets.get(paths[0], -1) if paths else -1

        self.layers = np.array(
            [
                (runs.offsets[f"{path}.weight"], runs.offsets[f"{path}.bias"], *part.weight.shape)
                for path, part in parts.items()
                if type(part) is nn.Linear
            ]
        )
        kinds = [type(part) for part in parts.values()]
        self.activation = next((i for i, k in enumerate(ACTIVATIONS.values()) if k in kinds), RELU)
        self.centre, self.gain = offset(Normalise, "centre"), offset(Normalise, "gain")
        self.log_std, self.dueling = offset(GaussianPolicy, "log_std"), Dueling in kinds
        self.units = padded_rows(2 * lanes, self.layers[:, 2:].max(), self.weights.dtype.type)

    def evaluate(self, run: int, slot: int, obs: Array, outputs: Array) -> None:
        basis, weights, width = self.basis, self.weights[run], self.layers[-1, 2]
        indices, values = self.indices[slot], self.values[slot]
        encode(basis, obs, indices, values)
        for action in range(max(basis.actions, 1)):
            x = self.units[2 * slot]
            for i in range(basis.size):
                x[i] = 0.0
            for k in range(basis.active):
                at = action * basis.active + k
                x[k if basis.dense else np.int64(indices[at])] += values[at]
            _forward(self, weights, x, self.units[2 * slot + 1])
            y = self.units[2 * slot + len(self.layers) % 2]
            shift = 0.0
            for i in range(width - 1 if self.dueling else 0):
                shift += (y[width - 1] - y[i]) / (width - 1)
            for i in range(width - self.dueling):
                outputs[action + i] = y[i] + shift
        for i in range(width if self.log_std >= 0 else 0):
            outputs[width + i] = weights[self.log_std + i]


@kernel
def _forward(network: Frozen, weights: Array, x: Array, y: Array) -> None:
    """Layers read from x and write to y, then the other way round."""
    for i in range(network.basis.size if network.centre >= 0 else 0):
        score = (x[i] - weights[network.centre + i]) * weights[network.gain + i]
        x[i] = min(max(score, -LARGEST_SCORE), LARGEST_SCORE)
    for layer in range(len(network.layers)):
        matrix, bias = network.layers[layer, 0], network.layers[layer, 1]
        rows, columns = network.layers[layer, 2], network.layers[layer, 3]
        for row in range(rows):
            y[row] = weights[bias + row] + inner(weights[matrix + row * columns :], x[:columns])
        for row in range(rows if layer + 1 < len(network.layers) else 0):
            y[row] = _activate(network.activation, y[row])
        x, y = y, x


@kernel
def _activate(activation: int, value: float) -> float:
    if activation == RELU:
        return max(value, 0.0)
    if activation == ELU:
        return value if value > 0 else math.expm1(value)
    if activation == TANH:
        return 1.0 - 2.0 / (1.0 + np.exp(value + value))
    return value / (1.0 + np.exp(-value))
