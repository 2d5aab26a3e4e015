"""Fully connected networks."""

from collections.abc import Sequence
from itertools import pairwise

from torch import nn

from ..errors import UsageError, suggest

ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh, "elu": nn.ELU, "silu": nn.SiLU}
MOST_WEIGHTS = 2**28


class MLP(nn.Sequential):
    def __init__(
        self, inputs: int, outputs: int, hidden: Sequence[int] = (64, 64), activation: str = "tanh"
    ) -> None:
        if activation not in ACTIVATIONS:
            raise UsageError(
                f"Unknown model.activation={activation}; {suggest(activation, ACTIVATIONS)}"
            )
        widths = [inputs, *hidden]
        weights = sum(before * after for before, after in pairwise([*widths, outputs]))
        if weights > MOST_WEIGHTS:
            raise UsageError(
                f"This MLP would have {weights:,} weights, above the limit of {MOST_WEIGHTS:,}; "
                "lower model.hidden, or use fewer features."
            )
        layers: list[nn.Module] = []
        for before, after in pairwise(widths):
            layers += [nn.Linear(before, after), ACTIVATIONS[activation]()]
        super().__init__(*layers, nn.Linear(widths[-1], outputs))
        self.as_built = [repr(layer) for layer in self]


def initialise_orthogonally(network: nn.Module, last_gain: float) -> None:
    """The usual start for policy gradients. A small `last_gain` makes the first policy uniform."""
    layers = [part for part in network.modules() if isinstance(part, nn.Linear | nn.Conv2d)]
    for layer in layers:
        nn.init.orthogonal_(layer.weight, last_gain if layer is layers[-1] else 2**0.5)
        if layer.bias is not None:
            nn.init.zeros_(layer.bias)
