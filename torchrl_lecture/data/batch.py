"""Transitions as the tensors that a loss sees."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..features import Basis
from ..kernels import Array


class Sparse(NamedTuple):
    """Features given by their non-zero entries, each [..., active]."""

    indices: Tensor
    values: Tensor

    def dense(self, size: int) -> Tensor:
        zeros = self.values.new_zeros(*self.values.shape[:-1], size)
        return zeros.scatter_add_(-1, self.indices, self.values)


Features = Tensor | Sparse
UNSET: Any = None


def each_tensor(function: Callable[[Tensor], Tensor], value: Any) -> Any:
    """Apply `function` to a tensor, or to those in sparse features or in a dictionary."""
    if isinstance(value, dict):
        return {key: each_tensor(function, item) for key, item in value.items()}
    return Sparse(*map(function, value)) if isinstance(value, Sparse) else function(value)


@dataclass
class Batch:
    """B transitions of one run. Observations are already features: call `model(batch.obs)`."""

    obs: Features
    legal: Tensor  # [B, actions], true where the action may be taken
    action: Tensor  # [B], or [B, controls] as the policy drew it

    # All but the minibatches of A2C, PPO and NPG.
    reward: Tensor = UNSET
    discount: Tensor = UNSET  # γ, or 0 at a terminal state; a time limit is not terminal
    next_obs: Features = UNSET
    next_legal: Tensor = UNSET
    next_action: Tensor = UNSET  # drawn from the policy being learned or evaluated
    next_policy: Tensor = UNSET  # [B, actions], that policy's probabilities
    rho: Tensor = UNSET  # importance ratio for state values; 1 on-policy and for action values
    trace_discount: Tensor = UNSET  # what a trace decays by on entering this step, before λ
    gamma: Tensor = UNSET
    age: Tensor = UNSET  # steps since the episode began
    coin: Tensor = UNSET  # which of two estimators learns from this step

    # Only with a second sample.
    second_obs: Features = UNSET
    second_legal: Tensor = UNSET
    second_action: Tensor = UNSET
    second_discount: Tensor = UNSET

    # Only for policy gradients.
    returns: Tensor = UNSET  # Monte Carlo in whole episodes; otherwise λ-returns
    advantage: Tensor = UNSET
    old_log_prob: Tensor = UNSET  # of the action, under the policy that took it
    noise: Tensor = UNSET  # [B, 2, controls], standard normal, for SAC


@dataclass(frozen=True)
class Encoder:
    """Turns arrays of observations and transitions into tensors for one model."""

    basis: Basis
    sparse: bool
    dtype: torch.dtype
    device: torch.device
    steered: bool = False  # actions are vectors

    def __call__(self, observations: Array) -> Features:
        if self.basis.changes_nothing:  # images travel to the device as bytes
            return (
                torch.from_numpy(np.array(observations, order="C")).to(self.device).to(self.dtype)
            )
        if self.basis.dense:
            return self._floats(self.basis.active_values(observations))
        indices, values = self.basis.sparse(observations)
        features = Sparse(torch.from_numpy(indices).to(self.device), self._floats(values))
        return features if self.sparse else features.dense(self.basis.size)

    def choices(self, steps: Array) -> dict[str, Any]:
        """The fields of a Batch that say what was seen and done."""
        return {
            "obs": self(steps["obs"]),
            "legal": self.tensor(steps["legal"] > 0),
            "action": self.tensor(steps["control" if self.steered else "action"]),
        }

    def tensor(self, array: Array) -> Tensor:
        """A copy of `array`, with floating-point numbers in the model's precision."""
        array = np.array(array, order="C")
        return (
            self._floats(array)
            if array.dtype.kind == "f"
            else torch.from_numpy(array).to(self.device)
        )

    def _floats(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device, self.dtype)

    def columns(self, steps: Array, gamma: float, second_sample: bool = False) -> dict[str, Any]:
        """The fields of a Batch, with the leading axes of `steps`."""
        points = ["", "next_", "second_"][: 2 + second_sample]
        numbers = {
            "reward": steps["reward"],
            "rho": steps["rho"],
            "discount": gamma * ~steps["terminated"],
            "trace_discount": gamma * steps["trace_ratio"],
            "gamma": np.full(steps.shape, gamma),
        }
        if second_sample:
            numbers["second_discount"] = gamma * ~steps["second_terminated"]
        counts = {name: steps[name] for name in ("age", *(f"{p}action" for p in points))}
        masks = {f"{p}legal": steps[f"{p}legal"] > 0 for p in points}

        # Fields of one type travel together: for small batches, the cost is per tensor.
        columns: dict[str, Any] = {
            name: self.tensor(steps[name]) for name in ("next_policy", "coin")
        }
        for group in (numbers, counts, masks):
            columns.update(
                zip(group, self.tensor(np.array([*group.values()])).unbind(), strict=True)
            )
        if self.steered:
            columns["action"] = self.tensor(steps["control"])
        features = self(np.array([steps[f"{p}obs"] for p in points]))
        return columns | {
            f"{p}obs": each_tensor(itemgetter(i), features) for i, p in enumerate(points)
        }
