"""Running lanes forward with weights that stay fixed meanwhile."""

from typing import Any

import numpy as np

from ..data.records import fill_records
from ..kernels import Array, Frozen, Record, compile_kernel, kernel
from ..kernels.parallel import in_blocks
from .actor import Actor, borrow_from_future, choose, interact, look_ahead, move_on
from .lanes import NO_ACTION, OK, Lanes, Limit, is_due
from .predictors import Predictor, predict
from .schedule import anneal

STEPS_WORTH_A_THREAD = 5_000


class Rollout:
    """Keeps up to `capacity` transitions a lane in `store`, or none if that is 0.

    A lane is `ready`, and pauses, when its store is full or, if `episodic`, its episode has ended.
    """

    def __init__(
        self,
        lanes: Lanes,
        actor: Actor,
        predictor: Predictor,
        *,
        capacity: int = 0,
        episodic: bool = False,
        threads: int = 1,
    ) -> None:
        self.lanes, self.actor, self.predictor, self.episodic = lanes, actor, predictor, episodic
        self.store = np.zeros((len(lanes), capacity), lanes.array.dtype["transition"])
        shareable = lanes.problem.thread_safe and actor.thread_safe
        pauses_soon = 0 < capacity * len(lanes) < STEPS_WORTH_A_THREAD or (
            actor.needs_values and type(predictor).answer is not Predictor.answer
        )
        self.threads = threads if shareable and not pauses_soon else 1
        if shareable and lanes.problem.waits:
            self.threads = len(lanes)
        self._parts = (actor.freeze(), lanes.simulator, predictor.freeze(), lanes.array)
        self._roll = compile_kernel(_roll, *self._parts, self.store, episodic, Limit(), 0, 0)

    def run(self, limit: Limit, during: str = "") -> None:
        """Until every lane is at `limit` or ready."""

        def roll(first: int, last: int) -> None:
            self._roll(*self._parts, self.store, self.episodic, limit, first, last)

        self.predictor.refresh()
        in_blocks(roll, len(self.lanes), self.threads)
        while self.lanes["asking"].any():
            self.predictor.answer(self.lanes.array)
            in_blocks(roll, len(self.lanes), self.threads)
        self.lanes.raise_faults(during, self.actor.error)

    def stored(self, lane: int) -> Array:
        return self.store[lane, : self.lanes["stored"][lane]]

    def release(self, runs: int | Array) -> None:
        """Empty the stores of `runs`, and let them go on."""
        self.lanes.by_run("stored")[runs] = 0
        self.lanes.by_run("ready")[runs] = False

    def reserve(self, capacity: int) -> None:
        """Let the store hold at least `capacity` transitions a lane."""
        old = self.store
        if capacity > old.shape[1]:
            self.store = np.zeros((len(old), capacity), old.dtype)
            self.store[:, : old.shape[1]] = old

    def state(self) -> dict[str, Any]:
        steps = self.store[:, : self.lanes["stored"].max()]
        return {"capacity": self.store.shape[1], "steps": steps}

    def restore(self, saved: dict[str, Any]) -> None:
        """Call after the lanes are restored."""
        self.reserve(saved["capacity"])
        fill_records(self.store[:, : self.lanes["stored"].max()], saved["steps"])


def _roll(
    actor: Frozen,
    simulator: Frozen,
    predictor: Frozen,
    lanes: Array,
    store: Array,
    episodic: bool,
    limit: Limit,
    first: int,
    last: int,
) -> None:
    for i in range(first, last):
        lane = lanes[i]
        while lane.midstep or (is_due(lane, limit) and not lane.ready):
            if not act(actor, simulator, predictor, lane):
                break
            if store.shape[1]:
                keep(actor, simulator, lane, store[i], episodic)
            move_on(actor, simulator, lane)


@kernel
def act(actor: Frozen, simulator: Frozen, predictor: Frozen, lane: Record) -> bool:
    """Complete the lane's transition. False after a fault, or while waiting for the predictor."""
    now = lane.transition
    if not lane.midstep:
        anneal(actor.schedule, lane)
        if now.action == NO_ACTION:
            if actor.needs_values and not predict(predictor, lane, now.obs):
                return False
            choose(actor, simulator, lane)
        interact(actor, simulator, lane)
    if actor.looks_ahead and not now.terminated and lane.status == OK:
        lane.midstep = actor.policy.uses_values and not predict(predictor, lane, now.next_obs)
        if lane.midstep:
            return False
        look_ahead(actor, lane)
    return bool(lane.status == OK)


@kernel
def keep(actor: Frozen, simulator: Frozen, lane: Record, store: Array, episodic: bool) -> None:
    sample = borrow_from_future(actor, simulator, lane) if actor.borrows else lane.transition
    store[lane.stored] = sample
    lane.stored += 1
    lane.ready = lane.stored == len(store) or (episodic and (sample.terminated or sample.truncated))
