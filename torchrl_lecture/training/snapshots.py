"""Every run's weights by name: the part of a checkpoint that `load` reads."""

from typing import Any

import torch

from ..data.records import to_tensors
from ..errors import UsageError
from ..kernels import Array
from ..learners.learner import Setup


class Snapshot:
    """Starts as a copy of the weights as they are now."""

    def __init__(self, setup: Setup) -> None:
        self.runs, self.lanes = setup.runs, setup.lanes
        self.weights, self.steps = self.runs.weights.clone(), self.lanes.total("steps").copy()
        self.fixed = to_tensors(self.runs.fixed_state())

    def update(self, runs: Array) -> None:
        rows = torch.from_numpy(runs).to(self.weights.device)
        self.weights.index_copy_(0, rows, self.runs.weights.index_select(0, rows))
        self.steps[runs] = self.lanes.total("steps")[runs]
        if fixed := self.runs.fixed_state():
            self.fixed |= {run: to_tensors(fixed[run]) for run in runs.tolist()}

    def state(self) -> dict[str, Any]:
        return {
            "parameters": self.runs.split(self.weights),
            "fixed": self.fixed,
            "steps": self.steps,
        }

    def restore(self, saved: dict[str, Any]) -> None:
        views = self.runs.split(self.weights)
        if {n: v.shape for n, v in views.items()} != {
            n: v.shape for n, v in saved["parameters"].items()
        }:
            raise UsageError(
                "The model or the number of runs differs from the checkpoint's; undo the change."
            )
        for name, view in views.items():
            view.copy_(saved["parameters"][name])
        self.fixed, self.steps = saved["fixed"], saved["steps"].numpy()
