"""The only operations with a body for each engine: tensors here, numbers in the decorator."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import torch
from torch import Tensor

from ..kernels import Array, compiled_as
from ..kernels.arrays import best_legal

Number = Any  # a float on the compiled engine, a tensor on the torch engine


def on_numbers(body: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`body` serves compiled code, and Python calls that involve no tensor."""

    def decorate(on_tensors: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(on_tensors)
        def either(*args: Any) -> Any:
            return (on_tensors if any(isinstance(a, Tensor) for a in args) else body)(*args)

        return compiled_as(body)(either)

    return decorate


@on_numbers(lambda value, low, high: min(max(value, low), high))
def clip(value: Number, low: Number, high: Number) -> Number:
    return _tensor(value).clamp(min=low).clamp(max=high)


@on_numbers(lambda condition, if_true, if_false: if_true if condition else if_false)
def where(condition: Number, if_true: Number, if_false: Number) -> Number:
    return torch.where(_tensor(condition).bool(), _tensor(if_true), if_false)


def _tensor(value: Number) -> Tensor:
    """A Python float would otherwise come out in single precision."""
    return (
        value
        if isinstance(value, Tensor)
        else torch.tensor(value, dtype=torch.float64, device="cpu")
    )


@on_numbers(best_legal)
def best_action(values: Number, legal: Number) -> Number:
    return values.masked_fill(~legal, -torch.inf).argmax(-1)


@on_numbers(lambda values, action: values[action])
def pick(values: Number, action: Number) -> Number:
    """Q(s, action) from Q(s, ·). From a model with one output, V(s), whatever the action."""
    if values.shape[-1] == 1:
        return values.squeeze(-1)
    return values.gather(-1, action.unsqueeze(-1)).squeeze(-1)


def _weighted_sum(values: Array, probabilities: Array) -> float:
    total = 0.0
    for action in range(len(probabilities)):
        total += probabilities[action] * values[action]
    return total


@on_numbers(_weighted_sum)
def expectation(values: Number, probabilities: Number) -> Number:
    return (probabilities * values).sum(-1)
