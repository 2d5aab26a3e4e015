"""Stepping some runs, each at its own step size and with its own optimiser state."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..kernels import Array
from .learner import Setup


class Optimiser:
    """A torch optimiser sees each run's model as one flat parameter, and its dual as another."""

    def __init__(self, setup: Setup) -> None:
        self.weights, self.dual_lr_ratio = setup.runs.weights, setup.dual_lr_ratio
        edge = setup.runs.model_size
        self.parts = [slice(0, edge), slice(edge, None)][: 1 + (edge < self.weights.shape[1])]
        self.torch_optimiser = None
        if setup.make_optimizer:
            groups = [{"params": list(self.weights[:, part])} for part in self.parts]
            self.torch_optimiser = setup.make_optimizer(groups)

    def step(self, runs: Array, gradient: Tensor, lr: Array) -> None:
        """Row i of `gradient` and `lr[i]` belong to `runs[i]`."""
        rates = np.stack([lr, lr * self.dual_lr_ratio[runs]][: len(self.parts)], axis=1)
        if self.torch_optimiser is None:
            for part, rate in zip(self.parts, rates.T, strict=True):
                gradient[:, part] *= torch.from_numpy(rate[:, None]).to(gradient)
            self.weights.index_add_(
                0, torch.from_numpy(runs).to(gradient.device), gradient, alpha=-1
            )
            return

        alike: dict[tuple[float, ...], list[int]] = {}
        for row, run_rates in enumerate(rates.tolist()):
            alike.setdefault(tuple(run_rates), []).append(row)
        for shared_rates, members in alike.items():
            groups = self.torch_optimiser.param_groups
            for group, part, shared in zip(groups, self.parts, shared_rates, strict=True):
                group["lr"] = shared
                gradients = gradient[:, part].unbind()
                for row in members:
                    group["params"][runs[row]].grad = gradients[row]
            self.torch_optimiser.step()
            for group in groups:  # a parameter without a gradient is left alone
                for row in members:
                    group["params"][runs[row]].grad = None

    def state(self) -> dict[int, Any]:
        return self.torch_optimiser.state_dict()["state"] if self.torch_optimiser else {}

    def restore(self, saved: dict[int, Any]) -> None:
        if self.torch_optimiser:
            self.torch_optimiser.load_state_dict(
                self.torch_optimiser.state_dict() | {"state": saved}
            )
