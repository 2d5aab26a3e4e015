"""Stepping some runs, each at its own step size and with its own optimiser state.

SGD and Adam are written out, as torch.optim takes no vector of step sizes and needs a second to
start. Any other optimiser is torch's own.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..kernels import Array
from .learner import Setup


class Optimiser:
    """Plain SGD. Networks that the loss owns have `dual_lr_ratio` times the model's step size."""

    def __init__(self, setup: Setup) -> None:
        runs = setup.runs
        self.weights, self.ratio = runs.weights[:, : runs.trained_size], setup.dual_lr_ratio
        self.max_norm = setup.algo.get("max_grad_norm")
        self.parts = [slice(None)]
        if runs.model_size < runs.trained_size and (self.ratio != 1).any():
            self.parts = [slice(0, runs.model_size), slice(runs.model_size, None)]

    def step(self, runs: Array, gradient: Tensor, lr: Array) -> None:
        """Row i of `gradient` and `lr[i]` belong to `runs[i]`, which are in rising order."""
        if self.max_norm:
            gradient *= (self.max_norm / gradient.norm(dim=1, keepdim=True)).clamp_(max=1.0)
        if runs[-1] - runs[0] == len(runs) - 1:
            self.descend(slice(runs[0], runs[-1] + 1), gradient, lr)
            return
        for rows in np.split(np.arange(len(runs)), np.flatnonzero(np.diff(runs) > 1) + 1):
            span = slice(rows[0], rows[-1] + 1)
            self.descend(slice(runs[rows[0]], runs[rows[-1]] + 1), gradient[span], lr[span])

    def descend(self, runs: slice, gradient: Tensor, lr: Array) -> None:
        for part, rates in zip(self.parts, (lr, lr * self.ratio[runs]), strict=False):
            self.weights[runs, part].sub_(gradient[:, part].mul_(self._by_run(rates)))

    def _by_run(self, values: Array) -> Any:
        """A plain number where that will do, which needs no copy to the device."""
        if len(values) == 1 or (values == values[0]).all():
            return float(values[0])
        return torch.from_numpy(values[:, None]).to(self.weights, non_blocking=True)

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

    def descend(self, runs: slice, gradient: Tensor, lr: Array) -> None:
        (first, second), count = self.betas, self.count[runs]
        count += 1
        mean = self.mean[runs].lerp_(gradient, 1 - first)
        square = self.square[runs].lerp_(gradient.square_(), 1 - second)
        root = np.sqrt(1 - second**count)  # the bias corrections are folded into ε and lr
        spread = torch.sqrt(square, out=gradient).add_(self._by_run(self.eps * root))
        super().descend(runs, torch.div(mean, spread, out=spread), lr * root / (1 - first**count))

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
        rates, groups = np.column_stack([lr, lr * self.ratio[runs]]), self.inner.param_groups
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
