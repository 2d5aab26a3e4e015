"""Stepping some runs, each at its own step size and with its own optimiser state.

SGD and Adam are written out, as torch.optim takes no vector of step sizes and needs a second to
start. Any other optimiser is torch's own.
"""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..kernels import Array
from .learner import Setup
from .tape import Inputs, Taped


class Optimiser:
    """Plain SGD. Networks that the loss owns have `dual_lr_ratio` times the model's step size."""

    def __init__(self, setup: Setup) -> None:
        runs = setup.runs
        self.weights, self.ratio = runs.weights[:, : runs.trained_size], setup.dual_lr_ratio
        self.max_norm = setup.algo.get("max_grad_norm")
        self.parts = [slice(None)]
        if runs.model_size < runs.trained_size and (self.ratio != 1).any():
            self.parts = [slice(0, runs.model_size), slice(runs.model_size, None)]
        self._everyone = slice(0, len(runs))
        move_all = partial(self.move, self._everyone)
        self._move_all = Taped(move_all) if self.weights.device.type == "cpu" else move_all

    def step_ready(self, ready: Array, gradient: Tensor, lr: Array) -> None:
        """`gradient` and `lr` cover all runs."""
        if ready.all():
            self.descend(self._everyone, gradient, lr)
        else:
            runs = np.flatnonzero(ready)
            self.step(runs, gradient[runs], lr[runs])

    def step(self, runs: Array, gradient: Tensor, lr: Array) -> None:
        """Row i of `gradient` and `lr[i]` belong to `runs[i]`, which are in rising order."""
        breaks = np.flatnonzero(runs[1:] - runs[:-1] > 1) + 1
        for first, last in pairwise([0, *breaks, len(runs)]):
            rows = slice(runs[first], runs[last - 1] + 1)
            self.descend(rows, gradient[first:last], lr[first:last])

    def descend(self, runs: slice, gradient: Tensor, lr: Array) -> None:
        numbers = torch.from_numpy(np.array(self.numbers(runs, lr))[..., None])
        inputs = {"gradient": gradient, "numbers": numbers.to(self.weights, non_blocking=True)}
        if runs == self._everyone:
            self._move_all(inputs)
        else:
            self.move(runs, inputs)

    def numbers(self, runs: slice, lr: Array) -> list[Array]:
        """Those that change from step to step, each by run. First are the two step sizes."""
        return [lr, lr * self.ratio[runs]]

    def move(self, runs: slice, inputs: Inputs) -> None:
        numbers = inputs["numbers"]
        direction = self.direction(runs, self.clipped(inputs["gradient"]), numbers)
        for part, rates in zip(self.parts, numbers, strict=False):
            self.weights[runs, part].sub_(direction[:, part].mul_(rates))

    def clipped(self, gradient: Tensor) -> Tensor:
        if self.max_norm:
            gradient *= (self.max_norm / gradient.norm(dim=1, keepdim=True)).clamp_(max=1.0)
        return gradient

    def direction(self, runs: slice, gradient: Tensor, numbers: Tensor) -> Tensor:
        return gradient

    def state(self) -> dict[Any, Any]:
        return {}

    def restore(self, saved: dict[Any, Any]) -> None:
        pass


class Adam(Optimiser):
    def __init__(self, setup: Setup, betas: tuple[float, float], eps: float) -> None:
        super().__init__(setup)
        self.betas, self.eps = betas, eps
        self.mean, self.square = self.weights.new_zeros(2, *self.weights.shape)
        self.count = np.zeros(len(self.weights))

    def numbers(self, runs: slice, lr: Array) -> list[Array]:
        """The bias corrections are folded into the step sizes and ε."""
        (first, second), count = self.betas, self.count[runs]
        count += 1
        root = np.sqrt(1 - second**count)
        return [*super().numbers(runs, lr * root / (1 - first**count)), self.eps * root]

    def direction(self, runs: slice, gradient: Tensor, numbers: Tensor) -> Tensor:
        mean = self.mean[runs].lerp_(gradient, 1 - self.betas[0])
        square = self.square[runs].lerp_(gradient.square_(), 1 - self.betas[1])
        spread = torch.sqrt(square, out=gradient).add_(numbers[2])
        return torch.div(mean, spread, out=spread)

    def state(self) -> dict[Any, Any]:
        return {"mean": self.mean, "square": self.square, "count": self.count}

    def restore(self, saved: dict[Any, Any]) -> None:
        self.mean.copy_(saved["mean"])
        self.square.copy_(saved["square"])
        self.count[:] = saved["count"].numpy()


class TorchOptimiser(Optimiser):
    """torch sees each run's weights as one flat parameter, or two if their step sizes differ."""

    def __init__(self, setup: Setup, make: Any) -> None:
        super().__init__(setup)
        self.inner = make([{"params": list(self.weights[:, part])} for part in self.parts])

    def descend(self, runs: slice, gradient: Tensor, lr: Array) -> None:
        rates, groups = np.column_stack(self.numbers(runs, lr)), self.inner.param_groups
        gradient = self.clipped(gradient)
        for shared in np.unique(rates, axis=0):
            rows = np.flatnonzero((rates == shared).all(axis=1)).tolist()
            for group, part, rate in zip(groups, self.parts, shared.tolist(), strict=False):
                group["lr"] = rate
                for row in rows:
                    group["params"][runs.start + row].grad = gradient[row, part]
            self.inner.step()
            self.inner.zero_grad()  # a parameter without a gradient is left alone

    def state(self) -> dict[Any, Any]:
        return dict(self.inner.state_dict()["state"])

    def restore(self, saved: dict[Any, Any]) -> None:
        self.inner.load_state_dict(self.inner.state_dict() | {"state": saved})


def optimiser_for(setup: Setup) -> Optimiser:
    if not isinstance(setup.optimizer, dict):
        return TorchOptimiser(setup, setup.optimizer)
    return Adam(setup, **setup.optimizer) if setup.optimizer else Optimiser(setup)
