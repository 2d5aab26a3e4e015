"""The torch engine's step-by-step learner: any model, any loss, any optimiser."""

import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..data.batch import Batch
from ..kernels import Array
from ..losses import Rule
from ..losses.rule import Predictions, is_stepwise, make_step, surrogate
from ..models.runs import Runs
from .learner import RolloutLearner, Setup
from .optimiser import optimiser_for


def loss_value(model: nn.Module, loss: nn.Module, columns: dict[str, Any]) -> Any:
    return loss(model, Batch(**columns))


def loss_gradient(runs: Runs, columns: dict[str, Any], ready: Array | None) -> Tensor:
    return runs.gradient(runs.call(loss_value, columns, True, ready).sum(), loss_value)


def predictions_of(model: nn.Module, rule: Rule, columns: dict[str, Any]) -> Predictions:
    return rule.predict(model, Batch(**columns))


def rule_for_all_runs(setup: Setup) -> Rule:
    """The rule, with a column of values for each setting that varies."""
    rule: Rule = copy.copy(setup.loss)
    vars(rule).update({k: setup.encoder.tensor(v[:, None]) for k, v in setup.runs.settings.items()})
    return rule


class OnlineLearner(RolloutLearner):
    """One update for every `algo.batch` steps, for all runs at once."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.rollout = setup.rollout(capacity=setup.algo["batch"])
        self.optimiser = optimiser_for(setup)
        self.is_rule = is_stepwise(setup.loss)
        self.traced = self.is_rule and bool(np.any(setup.loss.keeps_trace(setup.lam)))
        self.rule = rule_for_all_runs(setup)
        self.trace = torch.zeros_like(self.runs.weights[:, : self.runs.trained_size * self.traced])
        self.memory = self.runs.weights.new_zeros(len(self.runs), 1)
        self._gradient = setup.taped(
            self._rule_gradient if self.is_rule else partial(loss_gradient, self.runs)
        )

    def learn(self, ready: Array) -> None:
        actor, encoder, lr = self.setup.actor, self.setup.encoder, self.lanes["lr"]
        columns = encoder.columns(
            self.rollout.store, self.setup.gamma, actor.branches or actor.borrows
        )
        if self.is_rule:
            columns |= {"lr": encoder.tensor(lr[:, None]), "ready": encoder.tensor(ready[:, None])}
        self.optimiser.step_ready(ready, self._gradient(columns, ready), lr)
        self.flag_diverged()
        self.rollout.release(ready)

    def _rule_gradient(self, inputs: dict[str, Any], ready: Array | None) -> Tensor:
        """Rule.forward's gradient, with the trace and the memory carried from step to step."""
        columns = dict(inputs)
        carried, stepped = {"lr": columns.pop("lr")}, columns.pop("ready")
        batch = Batch(**columns)
        predictions = self.runs.call(predictions_of, columns, True, ready)
        ongoing = batch.age > 0
        if "memory" in self.setup.loss.terms:
            carried["memory"] = torch.where(ongoing, self.memory, 0.0)
        if self.traced:
            slope = self.runs.gradient(
                predictions["value"].sum(), predictions_of, retain_graph=True
            )
            trace = torch.where(ongoing, self.trace, 0.0)
            carried["overlap"] = (trace * slope).sum(dim=1, keepdim=True)

        update = self.rule.update(make_step(predictions, batch, **carried))
        if "memory" in carried:
            self.memory.copy_(torch.where(stepped, update.memory, self.memory))
        if not self.traced:
            total = surrogate(update.without_trace(), predictions).mean(dim=1).sum()
            return self.runs.gradient(total, predictions_of)

        trace = update.decay * trace + update.increment * slope
        self.trace.copy_(torch.where(stepped, trace, self.trace))
        gradient: Tensor = -(update.trace * trace + update.value * slope)
        if len(predictions) > 2:  # terms beside the value and the target need a second pass
            total = surrogate(replace(update, value=0.0), predictions).sum()
            gradient += self.runs.gradient(total, predictions_of)
        return gradient

    def state(self) -> dict[str, Any]:
        return {
            "store": self.rollout.state(),
            "optimiser": self.optimiser.state(),
            "trace": self.trace,
            "memory": self.memory,
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.rollout.restore(saved["store"])
        self.optimiser.restore(saved["optimiser"])
        self.memory.copy_(saved["memory"])
        self.trace.copy_(saved["trace"])
