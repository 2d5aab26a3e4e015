"""Learning from a replay buffer: DQN, SAC, and any other off-policy loss."""

from typing import Any

import numpy as np

from ..data.replay import Replay
from ..kernels import Array
from .learner import Setup
from .minibatch import MinibatchLearner, minibatches

NUMBERS_AT_ONCE = 2**22  # of the minibatches that are drawn and encoded together


class ReplayLearner(MinibatchLearner):
    """After `algo.warmup` steps, each round is followed by `algo.updates` gradient steps.

    Every `algo.target_every` of those, the target network moves a share `algo.tau` of the way.
    """

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup, setup.algo["updates"])
        self.second_sample = setup.actor.branches or setup.actor.borrows
        size = setup.algo["replay"]
        self.replay = Replay(self.rollout.store, self.lanes.copies, size, self.second_sample)
        views = self.runs.split(self.runs.weights)
        self.leader = "loss.critics." if hasattr(setup.loss, "critics") else "model."
        self.followers = self._pairs(views)

    def _pairs(self, tensors: dict[str, Any]) -> list[tuple[Any, Any]]:
        lagged = [name for name in tensors if name.startswith("loss.lagged.")]
        return [(tensors[n], tensors[n.replace("loss.lagged.", self.leader, 1)]) for n in lagged]

    def train_on(self, steps: Array, ready: Array) -> None:
        algo, taken = self.setup.algo, int(self.lanes["steps"].max())
        self.replay.add(self.rollout.store, taken)
        if taken * self.lanes.copies < algo["warmup"]:
            return
        done = (taken // algo["round"] - 1) * algo["updates"]
        for count, minibatch in enumerate(self._draw(), done + 1):
            self.update(minibatch, ready)
            if self.followers and count % algo["target_every"] == 0:
                self._follow()

    def _draw(self) -> Any:
        setup, algo, generators = self.setup, self.setup.algo, self.generators()
        controls, total = self.lanes.problem.spaces.controls, algo["updates"] * algo["batch"]
        shares = np.array([rng.random(total) for rng in generators])
        noise = np.array([rng.standard_normal((total, 2, controls)) for rng in generators])
        width = max(
            setup.encoder.basis.entries, 1 if setup.encoder.sparse else setup.encoder.basis.size
        )
        together = algo["batch"] * max(NUMBERS_AT_ONCE // (len(shares) * algo["batch"] * width), 1)
        for first in range(0, total, together):
            part = np.s_[:, first : first + together]
            steps, spans = self.replay.sample(shares[part], algo.get("n", 1), setup.gamma)
            columns = setup.encoder.columns(steps, setup.gamma, self.second_sample)
            if algo.get("n", 1) > 1:
                columns["discount"] = setup.encoder.tensor(
                    setup.gamma**spans * ~steps["terminated"]
                )
            if controls:
                columns["noise"] = setup.encoder.tensor(noise[part])
            yield from minibatches(columns, algo["batch"])

    def _follow(self) -> None:
        for lagged, leader in self.followers:
            lagged.lerp_(leader, self.setup.algo["tau"])
        for buffers in self.runs.fixed_state().values():
            for lagged, leader in self._pairs(buffers):
                lagged.copy_(leader)

    def state(self) -> dict[str, Any]:
        return super().state() | {"replay": self.replay.state()}

    def restore(self, saved: dict[str, Any]) -> None:
        super().restore(saved)
        self.replay.restore(saved["replay"])
