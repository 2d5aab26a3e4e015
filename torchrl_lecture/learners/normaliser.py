"""Each run's running statistics of features and of returns. They are written into frozen weights,
so that they are saved, loaded and exported with the networks.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..data.returns import returns_of
from ..kernels import Array
from ..models.normalise import Normalise
from .learner import Setup

LEAST_DEVIATION = 1e-6  # relative; a feature that varies less counts as a constant


class Moments:
    def __init__(self, runs: int, size: int) -> None:
        self.table = np.zeros((3, runs, size))
        self.count, self.mean, self.variance = self.table

    def add(self, samples: Tensor, ready: Array) -> None:
        """`samples` is [runs, N, size]."""
        moments = torch.var_mean(samples.double(), dim=1, correction=0)
        variance, mean = (moment.cpu().numpy() for moment in moments)
        count = self.count + samples.shape[1]
        share, shift = samples.shape[1] / count, mean - self.mean
        variance = (1 - share) * (self.variance + share * shift**2) + share * variance
        np.copyto(self.table, [count, self.mean + share * shift, variance], where=ready[:, None])


class Normaliser:
    def __init__(self, setup: Setup) -> None:
        self.setup, runs = setup, setup.runs
        views, size = runs.split(runs.weights), setup.encoder.basis.size
        self.layers = [
            (views[f"{path}.centre"][:, :size], views[f"{path}.gain"][:, :size])
            for path, part in runs.module(0).named_modules()
            if isinstance(part, Normalise)
        ]
        self.reward_scale = views.get("loss.reward_scale")
        self.features, self.returns = (
            Moments(len(runs), size * bool(self.layers)),
            Moments(len(runs), 1),
        )

    def observe(self, steps: Array, ready: Array) -> None:
        if not self.layers:
            return
        features: Any = self.setup.encoder(steps["obs"])
        self.features.add(features.flatten(1, -2), ready)
        mean, deviation = self.features.mean, np.sqrt(self.features.variance)
        varies = deviation > LEAST_DEVIATION * abs(mean)
        spread = np.where(varies, deviation, np.maximum(abs(mean), 1.0))
        for centre, gain in self.layers:
            centre.copy_(torch.from_numpy(np.where(varies, mean, 0.0)))
            gain.copy_(torch.from_numpy(1 / np.maximum(spread, 1e-8)))

    def scaled_rewards(self, steps: Array, ready: Array) -> Array:
        """Divided by the root mean square of the returns seen so far, if that is asked for."""
        if self.reward_scale is None:
            return steps["reward"]
        returns = returns_of(steps, np.zeros(1), np.zeros(1), self.setup.gamma, 1.0)
        self.returns.add(torch.from_numpy(returns).view(len(steps), -1, 1), ready)
        scale = np.sqrt(self.returns.variance + self.returns.mean**2)[:, 0]
        scale = np.where(scale > 0, scale, 1.0)
        self.reward_scale.copy_(torch.from_numpy(scale))
        return np.asarray(steps["reward"] / scale[:, None, None])

    def state(self) -> dict[str, Any]:
        return {"features": self.features.table, "returns": self.returns.table}

    def restore(self, saved: dict[str, Any]) -> None:
        self.features.table[:] = saved["features"].numpy()
        self.returns.table[:] = saved["returns"].numpy()
