"""A2C, PPO and the natural gradient: each round is learned from for some epochs, then dropped."""

from operator import itemgetter
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..data.batch import each_tensor
from ..data.returns import returns_of, rewards_and_ends
from ..kernels import Array
from .learner import Setup
from .minibatch import Columns, MinibatchLearner, minibatches
from .natural import natural_step


class OnPolicyLearner(MinibatchLearner):
    def __init__(self, setup: Setup) -> None:
        self.size = setup.algo["round"] * setup.lanes.copies
        self.batch = min(setup.algo["batch"] or self.size, self.size)
        super().__init__(setup, updates=setup.algo["epochs"] * self.size // self.batch)

    def train_on(self, steps: Array, ready: Array) -> None:
        self.fit(self.with_advantages(steps, ready), ready)

    def with_advantages(self, steps: Array, ready: Array) -> Columns:
        """Generalised advantage estimation: Â = G^λ − V(s)."""
        setup, flat = self.setup, steps.reshape(len(steps), -1)
        columns = setup.encoder.choices(flat)
        before = self.runs.call(_estimates, columns, False, ready)
        values = before["value"].cpu().numpy().reshape(steps.shape)

        # V(s′) is the next step's V(s), except where an episode or the round ends.
        next_values = np.roll(values, -1, axis=-1).reshape(flat.shape)
        ends = np.roll(steps["age"], -1, axis=-1) == 0
        ends[..., -1] = True
        ends = ends.reshape(flat.shape) & ~flat["terminated"]
        run, places = np.arange(len(flat))[:, None], np.argsort(~ends, axis=1, kind="stable")
        if count := ends.sum(axis=1).max():
            places = places[:, :count]
            asked = self.runs.call(
                _values, setup.encoder(flat["next_obs"][run, places]), False, ready
            )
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
            "old_log_prob": before["log_prob"],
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


def _values(model: Any, loss: Any, features: Any) -> Tensor:
    values: Tensor = loss.critic(features)
    return values.squeeze(-1)


def _estimates(model: Any, loss: Any, columns: Columns) -> dict[str, Tensor]:
    policy = model.distribution(columns["obs"], columns["legal"])
    value = _values(model, loss, columns["obs"])
    return {"value": value, "log_prob": policy.log_prob(columns["action"])}
