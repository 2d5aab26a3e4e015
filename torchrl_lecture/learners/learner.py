"""What a learner is given, and what the trainer asks of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ..acting.actor import Actor
from ..acting.lanes import DIVERGED, Lanes, Limit
from ..acting.networks import predictor_for
from ..acting.predictors import LinearPredictor, Predictor
from ..acting.rollout import Rollout
from ..data.batch import Encoder, Features, each_tensor
from ..kernels import Array
from ..models import Linear
from ..models.runs import Runs, forward
from .tape import Inputs, Taped, can_tape

ROWS_AT_ONCE = 2**14
OfReadyRuns = Callable[[Inputs, Array | None], Any]


@dataclass(frozen=True)
class Setup:
    lanes: Lanes
    actor: Actor
    runs: Runs
    encoder: Encoder
    loss: Any  # for its kind and shared settings; each run has its own copy inside `runs`
    outputs: int  # of the model
    streams: Array  # for each run, the seed words of the learner's own random choices
    gamma: float
    lam: Array  # this and the next: one value a run
    dual_lr_ratio: Array
    algo: dict[str, Any]
    optimizer: dict[str, Any] | Callable[..., torch.optim.Optimizer]  # a dictionary if built in
    diverge_at: float
    threads: int
    check_interrupt: Callable[[], None]  # raises if the job must stop; for long computations

    def outputs_at(self, observations: Array) -> Array:
        """Every run's outputs [runs, N, outputs] at the same N observations."""
        runs, parts, basis = len(self.runs), [], self.encoder.basis
        if runs > 1 and not basis.dense and type(self.runs.module(0).model) is Linear:
            return LinearPredictor(basis, self.runs.weights, self.outputs, 0).tabulate(observations)
        rows = max(ROWS_AT_ONCE // runs, 1)
        for first in range(0, len(observations), rows):
            features = self.encoder(observations[first : first + rows])
            shared = each_tensor(lambda x: x.expand(runs, *x.shape), features)
            parts.append(self.runs.outputs(shared))
        return np.concatenate(parts, axis=1, dtype=float)

    def outputs_of(self, run: int, observations: Array) -> Array:
        outputs = self.runs.call_one(run, forward, self.encoder(observations), training=False)
        return np.asarray(outputs.cpu().numpy(), float)

    def taped(self, function: OfReadyRuns) -> OfReadyRuns:
        """A faster `function(inputs, ready)` if it can be taped, which then works on all runs."""
        if self.runs.weights.device.type != "cpu" or not can_tape(self.runs.module(0)):
            return function
        tape = Taped(lambda inputs: function(inputs, None))
        return lambda inputs, ready: tape(inputs)

    def predictor(self, lanes: int) -> Predictor:
        call = self.taped(lambda inputs, ready: self.runs.call(forward, inputs["obs"], False))

        def outputs(features: Features) -> Array:
            return np.asarray(call({"obs": features}, None).cpu().numpy())

        return predictor_for(self.runs, self.encoder, self.outputs, lanes, outputs)

    def rollout(self, capacity: int, episodic: bool = False) -> Rollout:
        """Collects experience with the model that is being trained."""
        predictor = self.predictor(len(self.lanes)) if self.actor.needs_values else Predictor()
        return Rollout(self.lanes, self.actor, predictor, capacity=capacity, episodic=episodic)


class Learner:
    """Where `advance` is told to stop has no effect on what is learned."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.lanes, self.runs = setup, setup.lanes, setup.runs

    def advance(self, limit: Limit) -> None:
        """Take every run that has not diverged to `limit`."""
        raise NotImplementedError

    def publish(self, final: bool) -> None:
        """Bring runs.weights up to date, for learners that work on something else."""

    def state(self) -> dict[str, Any]:
        """Arrays, tensors and plain data. Lanes and runs.weights are saved apart from this."""
        raise NotImplementedError

    def restore(self, saved: dict[str, Any]) -> None:
        raise NotImplementedError

    def cut_episode(self, run: int) -> None:
        """The run's episode could not be brought back; let nothing cross into the next one."""

    def flag_diverged(self) -> None:
        largest = self.runs.weights.abs().amax(dim=1).cpu().numpy()
        self.lanes.by_run("status")[~(largest <= self.setup.diverge_at) & self.lanes.alive] = (
            DIVERGED
        )


class RolloutLearner(Learner):
    """Alternates between collecting transitions and learning from those of the ready runs."""

    rollout: Rollout

    def learn(self, ready: Array) -> None:
        """Use what the runs marked in `ready` have stored, and release them."""
        raise NotImplementedError

    def advance(self, limit: Limit) -> None:
        while True:
            self.rollout.run(limit)
            ready = self.lanes.by_run("ready").all(axis=1) & self.lanes.alive
            if not ready.any():
                return
            self.learn(ready)
