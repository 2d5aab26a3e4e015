"""Learners that work in rounds: collect steps with fixed weights, then take many gradient steps."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from ..data.batch import Sparse
from ..data.records import to_tensors
from ..kernels import Array
from .learner import RolloutLearner, Setup
from .normaliser import Normaliser
from .online import loss_gradient
from .optimiser import optimiser_for

Columns = dict[str, Any]
LONGEST_UNBROKEN = 8  # updates; a longer round can be interrupted


class MinibatchLearner(RolloutLearner):
    """Each of a run's `algo.copies` lanes takes `algo.round` steps in a round."""

    def __init__(self, setup: Setup, updates: int) -> None:
        super().__init__(setup)
        self.rollout = setup.rollout(capacity=setup.algo["round"])
        self.optimiser, self.normaliser = optimiser_for(setup), Normaliser(setup)
        self.interruptible = updates > LONGEST_UNBROKEN
        self._gradient = setup.taped(partial(loss_gradient, self.runs))

    def train_on(self, steps: Array, ready: Array) -> None:
        """One round's updates. `steps` is [runs, copies, round]."""
        raise NotImplementedError

    def learn(self, ready: Array) -> None:
        steps = self.rollout.store.reshape(len(self.runs), self.lanes.copies, -1)
        with self._all_or_nothing():
            self.train_on(steps, ready)
        # Only now, so that a round is learned from in the units in which it was acted.
        self.normaliser.observe(steps, ready)
        self.flag_diverged()
        self.rollout.release(ready)

    def update(self, columns: Columns, ready: Array, lr: Array | None = None) -> None:
        """One gradient step. Nothing in it waits for the device."""
        if self.interruptible:
            self.setup.check_interrupt()
        lr = self.lanes.by_run("lr")[:, 0] if lr is None else lr
        self.optimiser.step_ready(ready, self._gradient(columns, ready), lr)

    def generators(self) -> list[np.random.Generator]:
        """One for each run. They depend on the round's number, so they need not be saved."""
        taken = int(self.lanes["steps"].max())
        return [np.random.default_rng([int(words), taken]) for words in self.setup.streams]

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """An interrupted round is undone, and done again after the resume."""
        if not self.interruptible:
            yield
            return
        runs, generators = self.runs, dict(self.runs.generators)
        before = to_tensors([runs.weights, runs.fixed_state(), self.optimiser.state()])
        statistics = to_tensors(self.normaliser.state())
        try:
            yield
        except KeyboardInterrupt:
            runs.restore(*before[:2])
            runs.generators = generators
            self.optimiser.restore(before[2])
            self.normaliser.restore(statistics)
            raise

    def state(self) -> dict[str, Any]:
        return {
            "store": self.rollout.state(),
            "optimiser": self.optimiser.state(),
            "normaliser": self.normaliser.state(),
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.rollout.restore(saved["store"])
        self.optimiser.restore(saved["optimiser"])
        self.normaliser.restore(saved["normaliser"])


def minibatches(columns: Columns, size: int) -> Iterator[Columns]:
    """Consecutive pieces of columns [runs, N, …]."""

    def pieces(column: Any) -> Any:
        if isinstance(column, Sparse):
            return map(Sparse, column.indices.split(size, 1), column.values.split(size, 1))
        return column.split(size, 1)

    for piece in zip(*map(pieces, columns.values()), strict=True):
        yield dict(zip(columns, piece, strict=True))
