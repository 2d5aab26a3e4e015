"""The natural policy gradient:  θ ← θ + α F⁻¹∇J,  with F = E[∇log π ∇log πᵀ]."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..kernels import Array
from .learner import Setup


def log_probs(model: Any, loss: Any, columns: dict[str, Any]) -> Any:
    return model.distribution(columns["obs"], columns["legal"]).log_prob(columns["action"])


def natural_step(setup: Setup, columns: dict[str, Any], shares: Tensor, ready: Array) -> None:
    """`shares` weights the samples, and sums to 1 in each run.

    For a tabular softmax the step is α · Adv / (1 − γ). It is shortened if it would move the
    policy by more than `algo.kl`.
    """
    runs, algo = setup.runs, setup.algo
    logs = runs.call(log_probs, columns, True, ready)

    def gradient(weights: Tensor, **graph: bool) -> Tensor:
        total = (weights * logs).sum()
        return runs.gradient(total, log_probs, retain_graph=True, **graph)[:, : runs.model_size]

    probe = torch.zeros_like(logs, requires_grad=True)
    transposed = gradient(probe, create_graph=True)  # linear in the probe, so its slope is ∇log π

    def fisher(vector: Tensor) -> Tensor:
        (along,) = torch.autograd.grad((transposed * vector).sum(), probe, retain_graph=True)
        return gradient(shares * along) + algo["damping"] * vector

    slope = gradient(shares * columns["advantage"]) / (1 - setup.gamma or 1)
    direction = _conjugate_gradients(fisher, slope, algo["iterations"])
    step = setup.encoder.tensor(setup.lanes.by_run("lr")[:, :1])
    if algo["kl"]:
        step = step.minimum((2 * algo["kl"] / _dot(direction, slope).abs()).sqrt())
    moved = torch.where(setup.encoder.tensor(np.array(ready)[:, None]), step * direction, 0.0)
    runs.weights[:, : runs.model_size] += moved


def _conjugate_gradients(product: Callable[[Tensor], Tensor], b: Tensor, iterations: int) -> Tensor:
    """Solves product(x) = b, for each row apart. A row that has converged stays where it is."""
    x, residual, direction = torch.zeros_like(b), b, b
    size = _dot(b, b)
    solved = size * (100 * torch.finfo(b.dtype).eps) ** 2
    for _ in range(iterations):
        image = product(direction)
        length = torch.where(size > solved, size / _dot(direction, image), 0.0)
        x, residual = x + length * direction, residual - length * image
        previous, size = size, _dot(residual, residual)
        direction = residual + torch.where(previous > solved, size / previous, 0.0) * direction
    return x


def _dot(first: Tensor, second: Tensor) -> Tensor:
    return (first * second).sum(dim=1, keepdim=True)
