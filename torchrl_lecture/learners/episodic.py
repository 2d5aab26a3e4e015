"""The torch engine's learners that wait for later rewards. Runs update when their own wait ends."""

from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
import torch
from torch import nn

from ..data.batch import Batch, each_tensor
from ..data.returns import sums_of_rewards
from ..errors import TrainingError
from ..kernels import Array, compile_kernel
from ..losses import Rule
from .learner import RolloutLearner, Setup
from .online import loss_gradient, loss_value
from .optimiser import optimiser_for
from .window import Window, attach_returns, slide

FIRST_CAPACITY = 1024
LONGEST_EPISODE = 2**20


class WaitingLearner(RolloutLearner):
    def __init__(self, setup: Setup, capacity: int, usual_batch: int) -> None:
        super().__init__(setup)
        self.rollout = setup.rollout(capacity, episodic=True)
        self.optimiser, self.usual_batch = optimiser_for(setup), usual_batch
        self._gradient = setup.taped(partial(loss_gradient, self.runs))

    def descend(self, run: int, columns: dict[str, Any]) -> None:
        """A tape holds one run and one size of batch, so only the usual size gets one."""
        if len(self.runs) == 1 and len(columns["reward"]) == self.usual_batch:
            gradient = self._gradient(each_tensor(itemgetter(None), columns), None)
        else:
            loss = self.runs.call_one(run, loss_value, columns, training=True)
            gradient = self.runs.gradient_of([run], loss)
        runs = np.array([run])
        self.optimiser.step(runs, gradient, self.lanes["lr"][runs])

    def cut_episode(self, run: int) -> None:
        self.rollout.release(run)

    def state(self) -> dict[str, Any]:
        return {"store": self.rollout.state(), "optimiser": self.optimiser.state()}

    def restore(self, saved: dict[str, Any]) -> None:
        self.rollout.restore(saved["store"])
        self.optimiser.restore(saved["optimiser"])


class EpisodeLearner(WaitingLearner):
    """One update for each whole episode, whose Batch has `returns`."""

    def __init__(self, setup: Setup) -> None:
        limit = setup.lanes.problem.time_limit
        super().__init__(setup, limit or FIRST_CAPACITY, usual_batch=limit)

    def learn(self, ready: Array) -> None:
        for run in np.flatnonzero(ready).tolist():
            steps = self.rollout.stored(run)
            if not (steps[-1].terminated or steps[-1].truncated):
                self._make_room(run)
                continue
            returns = sums_of_rewards(steps["reward"], self.setup.gamma)
            columns = self.setup.encoder.columns(steps, self.setup.gamma)
            self.descend(run, columns | {"returns": self.setup.encoder.tensor(returns)})
            self.rollout.release(run)
        self.flag_diverged()

    def _make_room(self, run: int) -> None:
        length = self.lanes["stored"][run]
        if length >= LONGEST_EPISODE:
            raise TrainingError(
                f"An episode of run {run} has not ended after {length:,} steps, and this method "
                "learns from whole episodes; set env.time_limit."
            )
        self.rollout.reserve(2 * length)
        self.lanes["ready"][run] = False


class ReturnLearner(WaitingLearner):
    """Value learning from n-step returns, λ-returns or whole returns."""

    def __init__(self, setup: Setup) -> None:
        self.window = Window(setup)
        super().__init__(setup, self.window.capacity, setup.algo["batch"])
        lane, steps = self.lanes.array[0], self.rollout.store[0]
        self._frozen = self.window.freeze()
        self._attach = compile_kernel(attach_returns, self._frozen, lane, steps)
        self._slide = compile_kernel(slide, lane, steps, 0)

    def learn(self, ready: Array) -> None:
        encoder, gamma, size = self.setup.encoder, self.setup.gamma, self.setup.algo["batch"]
        for run in np.flatnonzero(ready).tolist():
            steps, lane = self.rollout.stored(run), self.lanes.array[run]
            both = self.runs.call_one(run, _values, encoder.columns(steps, gamma), training=False)
            self.window.values[run, :2, : len(steps)] = both.cpu().numpy()
            complete = self._attach(self._frozen, lane, self.rollout.store[run])
            for first in range(0, complete, size):
                self.descend(
                    run, encoder.columns(steps[first : min(first + size, complete)], gamma)
                )
            self._slide(lane, self.rollout.store[run], complete)
        self.flag_diverged()


def _values(model: nn.Module, rule: Rule, columns: dict[str, Any]) -> torch.Tensor:
    predictions = rule.predict(model, Batch(**columns))
    return torch.stack([predictions["value"], predictions["target"]])
