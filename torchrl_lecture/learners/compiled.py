"""The compiled engine: dynamics, features, policy and rule in one loop, for linear models."""

from typing import Any

import numpy as np

from ..acting.actor import choose, interact, look_ahead, move_on
from ..acting.lanes import DIVERGED, NO_ACTION, OK, Limit, is_due
from ..acting.rollout import STEPS_WORTH_A_THREAD, act, keep
from ..acting.schedule import anneal
from ..data.records import fill_records
from ..kernels import Array, Frozen, Record, compile_kernel, kernel
from ..kernels.parallel import in_blocks
from ..losses.targets import bootstrap_value
from .lazy_trace import Weights
from .learner import Learner, Setup
from .linear_update import (
    LinearEngine,
    acting_values,
    estimate,
    features_of,
    freeze_rule,
    learn,
    successor_of,
    weights_of,
)
from .window import Window, attach_returns, looks_forward, slide

VECTORS = ("base", "direction", "members", "listed")


class CompiledLearner(Learner):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.engine = LinearEngine(setup)
        self.forward = looks_forward(setup.algo)
        window = Window(setup)
        if self.forward:
            self.engine.traced[:] = False
        shape = (len(self.lanes), window.capacity if self.forward else 1)
        self.store = np.zeros(shape, self.lanes.array.dtype["transition"])

        rule = freeze_rule(setup.loss, dict(self.runs.settings), len(self.runs))
        self._parts = [self.engine.freeze(), rule, setup.actor.freeze(), self.lanes.simulator]
        self._parts.append(self.lanes.array)
        loop: Any = _learn_at_once
        if self.forward or setup.actor.borrows:
            loop = _learn_later
            self._parts += [window.freeze(), self.store]
        self._loop = compile_kernel(loop, *self._parts, Limit(), 0, 0)
        shareable = self.lanes.problem.thread_safe and setup.actor.thread_safe
        self.threads = setup.threads if shareable else 1

    def advance(self, limit: Limit) -> None:
        steps = np.minimum(limit.steps - self.lanes["steps"], STEPS_WORTH_A_THREAD).sum()
        threads = self.threads if steps > STEPS_WORTH_A_THREAD else 1
        if self.lanes.problem.waits and self.setup.actor.thread_safe:
            threads = len(self.lanes)
        in_blocks(lambda *block: self._loop(*self._parts, limit, *block), len(self.lanes), threads)
        self.lanes.raise_faults(cause=self.setup.actor.error)

    def publish(self, final: bool) -> None:
        self.engine.write_weights(self.runs.weights.numpy())

    def cut_episode(self, run: int) -> None:
        self.lanes["stored"][run] = 0

    def state(self) -> dict[str, Any]:
        self.publish(final=False)
        used = VECTORS if self.engine.scalars["count"].any() else VECTORS[:1]
        vectors = {name: getattr(self.engine, name)[:, : self.engine.size] for name in used}
        store = self.store[:, : self.lanes["stored"].max()]
        return {"vectors": vectors, "scalars": self.engine.scalars, "store": store}

    def restore(self, saved: dict[str, Any]) -> None:
        for name, vector in saved["vectors"].items():
            getattr(self.engine, name)[:, : self.engine.size] = vector.numpy()
        fill_records(self.engine.scalars, saved["scalars"])
        fill_records(self.store[:, : self.lanes["stored"].max()], saved["store"])


def _learn_at_once(
    engine: Frozen,
    rule: Frozen,
    actor: Frozen,
    simulator: Frozen,
    lanes: Array,
    limit: Limit,
    first: int,
    last: int,
) -> None:
    """Learn from each step as it is taken. Every state is encoded only once."""
    for run in range(first, last):
        lane, w, slot = lanes[run], weights_of(engine, run), 0
        now = lane.transition
        x = features_of(engine, run, slot, now.obs)
        while is_due(lane, limit):
            anneal(actor.schedule, lane)
            if now.action == NO_ACTION:
                if actor.needs_values:
                    acting_values(engine, w, lane, x)
                choose(actor, simulator, lane)
            interact(actor, simulator, lane)
            if lane.status != OK:
                break

            slot = 1 - slot
            next_x = features_of(engine, run, slot, now.next_obs)
            if not now.terminated:
                estimate(engine, w, lane, next_x, now.coin)
                if actor.looks_ahead:
                    look_ahead(actor, lane)
            learn(engine, rule, w, lane, now, x, next_x)

            ended = move_on(actor, simulator, lane)
            x = features_of(engine, run, slot, now.obs) if ended else next_x
            if w.scalars[0].diverged and lane.status == OK:
                lane.status = DIVERGED


def _learn_later(
    engine: Frozen,
    rule: Frozen,
    actor: Frozen,
    simulator: Frozen,
    lanes: Array,
    window: Frozen,
    store: Array,
    limit: Limit,
    first: int,
    last: int,
) -> None:
    """Learn from each step once the later steps that it needs have been taken."""
    for run in range(first, last):
        lane, w, steps = lanes[run], weights_of(engine, run), store[run]
        while is_due(lane, limit) and act(actor, simulator, engine, lane):
            keep(actor, simulator, lane, steps, True)
            if lane.ready:
                complete = 1
                if not actor.borrows:
                    _evaluate_window(engine, w, lane, window, steps)
                    complete = attach_returns(window, lane, steps)
                for t in range(complete):
                    x = next_x = features_of(engine, run, 0, steps[t].obs)
                    if not steps[t].terminated:
                        next_x = features_of(engine, run, 1, steps[t].next_obs)
                        estimate(engine, w, lane, next_x, steps[t].coin)
                    learn(engine, rule, w, lane, steps[t], x, next_x)
                slide(lane, steps, complete)
            move_on(actor, simulator, lane)
            if w.scalars[0].diverged and lane.status == OK:
                lane.status = DIVERGED


@kernel
def _evaluate_window(
    engine: Frozen, w: Weights, lane: Record, window: Frozen, steps: Array
) -> None:
    values, telescopes = window.values[lane.run], window.telescopes[lane.run]
    if not telescopes:
        estimate(engine, w, lane, features_of(engine, lane.run, 0, steps[0].obs), False)
    for t in range(lane.stored):
        sample = steps[t]
        # The step before this one has left the values of this state.
        values[0, t] = 0.0 if telescopes else lane.values[sample.action * (engine.outputs > 1)]
        values[1, t] = 0.0
        if not sample.terminated and (not telescopes or t == lane.stored - 1):
            estimate(engine, w, lane, features_of(engine, lane.run, 0, sample.next_obs), False)
            values[1, t] = bootstrap_value(engine.target, successor_of(lane, sample))
