"""LSTD for a given policy, and LSPI, which alternates it with greedy improvement."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..acting.lanes import OK
from ..acting.policies import EpsilonGreedy
from ..acting.predictors import LinearPredictor, Predictor
from ..acting.rollout import Rollout
from ..data.records import fill_records
from ..kernels import Array
from ..losses import RecursiveLSTD
from .design import Design, Rows
from .learner import RolloutLearner, Setup

# Sums are taken over blocks of a fixed length, so that their rounding is the same in every run.
BLOCK = 2048


class Equations:
    """Â and b̂ of one run; for recursive LSTD, Â⁻¹ and w."""

    def __init__(self, loss: Any, design: Design, like: Tensor) -> None:
        self.loss, self.design, self.recursive = loss, design, isinstance(loss, RecursiveLSTD)
        self.matrix, self.vector = (
            like.new_zeros(design.size, design.size),
            like.new_zeros(design.size),
        )
        if self.recursive:
            self.matrix.diagonal().fill_(1 / loss.ridge)
        self.trace = np.zeros(design.size)

    def add(self, rows: Rows) -> None:
        if self.recursive:
            parts = (self.matrix, self.vector, *map(self.design.dense, rows))
            self.loss.absorb(*(part.numpy() for part in parts))
        else:
            self.design.add(rows, self.matrix, self.vector)

    def solve(self) -> Tensor:
        return self.vector if self.recursive else self.loss.solve(self.matrix, self.vector)

    def sensitivity(self, direction: Tensor) -> Tensor:
        """Â⁻ᵀ direction: how direction · w changes with b̂."""
        return (
            self.matrix.T @ direction
            if self.recursive
            else self.loss.solve(self.matrix.T, direction)
        )

    def state(self) -> dict[str, Any]:
        return {"matrix": self.matrix, "vector": self.vector, "trace": self.trace}

    def restore(self, saved: dict[str, Any]) -> None:
        self.matrix.copy_(saved["matrix"])
        self.vector.copy_(saved["vector"])
        self.trace[:] = saved["trace"]


class LeastSquaresLearner(RolloutLearner):
    def __init__(self, setup: Setup, predictor: Predictor, capacity: int) -> None:
        super().__init__(setup)
        self.design = Design(setup)
        self.rollout = Rollout(
            self.lanes, setup.actor, predictor, capacity=capacity, threads=setup.threads
        )

    def new_equations(self, run: int) -> Equations:
        return Equations(self.runs.module(run).loss, self.design, self.runs.weights)

    def living_runs(self) -> list[int]:
        return np.flatnonzero(self.lanes["status"] == OK).tolist()


class LSTDLearner(LeastSquaresLearner):
    """Streams: its memory does not grow with the number of steps."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup, Predictor(), BLOCK)
        self.equations = [self.new_equations(run) for run in range(len(self.runs))]

    def learn(self, ready: Array) -> None:
        for run in np.flatnonzero(ready).tolist():
            self.setup.check_interrupt()
            self._add_stored(run, self.equations[run])
            self.rollout.release(run)

    def publish(self, final: bool) -> None:
        for run in self.living_runs():
            if self.lanes["steps"][run]:
                self.setup.check_interrupt()
                self.runs.weights[run] = self.up_to_date(run).solve()

    def up_to_date(self, run: int) -> Equations:
        """A copy that also holds the steps of the unfinished block."""
        equations = self.new_equations(run)
        equations.restore(self.equations[run].state())
        self._add_stored(run, equations)
        return equations

    def _add_stored(self, run: int, equations: Equations) -> None:
        steps, design = self.rollout.stored(run), self.design
        if len(steps):
            now, following = design.now_and_next(steps)
            equations.add(design.rows(steps, now, following, equations.loss.lam, equations.trace))

    def state(self) -> dict[str, Any]:
        return {"store": self.rollout.state(), "equations": [e.state() for e in self.equations]}

    def restore(self, saved: dict[str, Any]) -> None:
        self.rollout.restore(saved["store"])
        for equations, state in zip(self.equations, saved["equations"], strict=True):
            equations.restore(state)


class LSPILearner(LeastSquaresLearner):
    """Acts for `algo.round` steps, then solves up to `algo.solves` times on its latest data.

    The bound on solves is what stops a policy iteration that cycles.
    """

    def __init__(self, setup: Setup) -> None:
        self.acting = setup.runs.weights.cpu().clone()
        predictor = LinearPredictor(
            setup.encoder.basis, self.acting, setup.outputs, len(setup.lanes)
        )
        super().__init__(setup, predictor, setup.algo["round"])
        self.data = [self.rollout.store[run, :0].copy() for run in range(len(self.runs))]
        self.greedy = EpsilonGreedy(exploring=False)

    def learn(self, ready: Array) -> None:
        for run in np.flatnonzero(ready).tolist():
            data = self._all_data(run)
            self.runs.weights[run] = self.acting[run] = self._improve(run, data)
            self.data[run] = data
            self.rollout.release(run)
        self.flag_diverged()

    def publish(self, final: bool) -> None:
        for run in self.living_runs():
            unused = final and self.lanes["stored"][run]
            weights = self._improve(run, self._all_data(run)) if unused else self.acting[run]
            self.runs.weights[run] = weights

    def _all_data(self, run: int) -> Array:
        parts = [self.data[run], self.rollout.stored(run)]
        return np.concatenate(parts, dtype=self.rollout.store.dtype)[-self.setup.algo["memory"] :]

    def _improve(self, run: int, data: Array) -> Tensor:
        weights = self.acting[run].to(self.runs.weights.device)
        for _ in range(self.setup.algo["solves"]):
            equations = self.new_equations(run)
            for first in range(0, len(data), BLOCK):
                self.setup.check_interrupt()
                equations.add(self._greedy_rows(data[first : first + BLOCK], weights, equations))
            previous, weights = weights, equations.solve()
            if torch.equal(weights, previous):
                break
        return weights

    def _greedy_rows(self, steps: Array, weights: Tensor, equations: Equations) -> Rows:
        design, lam = self.design, equations.loss.lam
        now, following = design.now_and_next(steps)
        steps["next_policy"] = self.greedy.tabulate(
            steps["next_obs"], steps["next_legal"], design.values(following, weights)
        )
        if lam > 0:  # as in Watkins's Q(λ), the trace stops at an action that is not greedy
            policy = self.greedy.tabulate(steps["obs"], steps["legal"], design.values(now, weights))
            is_greedy = policy[np.arange(len(steps)), steps["action"]] > 0
            steps["trace_ratio"] = is_greedy & (steps["age"] > 0)
        return design.rows(steps, now, following, lam, equations.trace)

    def state(self) -> dict[str, Any]:
        return {"store": self.rollout.state(), "acting": self.acting, "data": self.data}

    def restore(self, saved: dict[str, Any]) -> None:
        self.rollout.restore(saved["store"])
        self.acting.copy_(saved["acting"])
        for run, columns in enumerate(saved["data"]):
            self.data[run] = np.zeros(len(columns["reward"]), self.rollout.store.dtype)
            fill_records(self.data[run], columns)
