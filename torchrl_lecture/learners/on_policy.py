"""A2C, PPO and the natural gradient: each round is learned from for some epochs, then dropped."""

from operator import itemgetter
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..data.batch import each_tensor
from ..data.returns import returns_of, rewards_and_ends
from ..kernels import Array
from ..models.runs import RunFunction
from .learner import OfReadyRuns, Setup
from .minibatch import Columns, MinibatchLearner, minibatches
from .natural import natural_step

MOST_TAPED = 2**22  # numbers in a layer, over a round of all runs; more would only cost memory
USUAL_WIDTH = 64


class OnPolicyLearner(MinibatchLearner):
    def __init__(self, setup: Setup) -> None:
        self.size = setup.algo["round"] * setup.lanes.copies
        self.batch = min(setup.algo["batch"] or self.size, self.size)
        super().__init__(setup, updates=setup.algo["epochs"] * self.size // self.batch)
        self._estimates, self._values = (self._inference(part) for part in (_estimates, _values))

    def _inference(self, function: RunFunction) -> OfReadyRuns:
        def for_all(columns: Columns, ready: Array | None) -> Any:
            return self.runs.call(function, columns, False, ready)

        numbers = self.size * len(self.runs) * max(self.setup.encoder.basis.size, USUAL_WIDTH)
        return self.setup.taped(for_all) if numbers <= MOST_TAPED else for_all

    def train_on(self, steps: Array, ready: Array) -> None:
        self.fit(self.with_advantages(steps, ready), ready)

    def with_advantages(self, steps: Array, ready: Array) -> Columns:
        """Generalised advantage estimation: Â = G^λ − V(s)."""
        setup, flat = self.setup, steps.reshape(len(steps), -1)
        columns = setup.encoder.choices(flat)
        value, log_prob = self._estimates(columns, ready).unbind(1)
        values = value.cpu().numpy().reshape(steps.shape)

        # V(s′) is the next step's V(s), except where an episode or the round ends.
        next_values = np.roll(values, -1, axis=-1).reshape(flat.shape)
        ends = np.roll(steps["age"], -1, axis=-1) == 0
        ends[..., -1] = True
        ends = ends.reshape(flat.shape) & ~flat["terminated"]
        run, places = np.arange(len(flat))[:, None], np.argsort(~ends, axis=1, kind="stable")
        if count := int(ends.sum(axis=1).max()):
            places = places[:, : 2 ** (count - 1).bit_length()]  # few shapes, so few tapes
            asked = self._values({"obs": setup.encoder(flat["next_obs"][run, places])}, ready)
            kept = next_values[run, places]
            next_values[run, places] = np.where(ends[run, places], asked.cpu().numpy(), kept)

        scaled = rewards_and_ends(steps)
        scaled["reward"] = self.normaliser.scaled_rewards(steps, ready)
        returns = np.empty(steps.shape)
        for lam in np.unique(setup.lam):
            alike = setup.lam == lam
            later = next_values.reshape(steps.shape)[alike]
            returns[alike] = returns_of(scaled[alike], values[alike], later, setup.gamma, lam)
        advantage = (returns - values).reshape(flat.shape)
        if setup.algo["normalise_advantage"] and self.size > 1:
            advantage -= advantage.mean(axis=1, keepdims=True)
            advantage /= advantage.std(axis=1, keepdims=True) + 1e-8
        return columns | {
            "returns": setup.encoder.tensor(returns.reshape(flat.shape)),
            "advantage": setup.encoder.tensor(advantage),
            "old_log_prob": log_prob,
        }

    def fit(self, columns: Columns, ready: Array, lr: Array | None = None) -> None:
        tensor, shuffles = self.setup.encoder.tensor, self.batch < self.size
        generators = self.generators() if shuffles else []
        run = tensor(np.arange(len(self.runs))[:, None])
        for _ in range(self.setup.algo["epochs"]):
            mixed = columns
            if shuffles:
                order = tensor(np.array([rng.permutation(self.size) for rng in generators]))
                mixed = each_tensor(itemgetter((run, order)), columns)
            for minibatch in minibatches(mixed, self.batch):
                self.update(minibatch, ready, lr)


class NaturalLearner(OnPolicyLearner):
    """One natural step for the policy; the epochs are for the critic."""

    def train_on(self, steps: Array, ready: Array) -> None:
        columns = self.with_advantages(steps, ready)
        shares = torch.full_like(columns["advantage"], 1 / self.size)
        natural_step(self.setup, columns, shares, ready)
        self.fit(columns, ready, np.full(len(ready), self.setup.algo["critic_lr"]))


def _values(model: Any, loss: Any, columns: Columns) -> Tensor:
    values: Tensor = loss.critic(columns["obs"])
    return values.squeeze(-1)


def _estimates(model: Any, loss: Any, columns: Columns) -> Tensor:
    """V(s), and log π(a|s)."""
    policy = model.distribution(columns["obs"], columns["legal"])
    return torch.stack([_values(model, loss, columns), policy.log_prob(columns["action"])])
