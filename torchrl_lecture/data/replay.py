"""A replay buffer. It stays on the host, with observations in their own type: images as bytes."""

from typing import Any

import numpy as np

from ..kernels import Array, record_type
from .records import fill_records


class Replay:
    """The latest steps of each lane, in order, so that n-step returns can be read off."""

    def __init__(self, like: Array, copies: int, size: int, second_sample: bool) -> None:
        """`like` is a rollout's store, [lanes, round]; `size` counts the steps of one run."""
        self.names = [n for n in like.dtype.names or () if second_sample or "second" not in n]
        kind = record_type(**{name: like.dtype[name] for name in self.names})
        self.length = max(-(-size // copies), like.shape[1])
        self.steps = np.zeros((len(like) // copies, copies, self.length), kind)
        self.taken = 0  # by each lane, ever

    def add(self, store: Array, taken: int) -> None:
        """`store` ends with each lane's step number `taken`."""
        positions = np.arange(taken - store.shape[1], taken) % self.length
        self.steps[:, :, positions] = store[self.names].reshape(*self.steps.shape[:2], -1)
        self.taken = taken

    def sample(self, shares: Array, n: int, gamma: float) -> tuple[Array, Array]:
        """A step for each of `shares`, [runs, N], which are uniform on [0, 1).

        Each spans up to `n` steps: fewer at the end of an episode or of the buffer. Also returns
        how many.
        """
        held, copies = min(self.taken, self.length), self.steps.shape[1]
        age, copy = np.divmod((shares * held * copies).astype(np.int64), copies)
        times = (self.taken - 1 - age)[..., None] + np.arange(n)
        lane = np.arange(len(shares))[:, None] * copies + copy
        flat, places = self.steps.reshape(-1), lane[..., None] * self.length + times % self.length
        first = flat.take(places[..., 0])
        if n == 1:
            return first, np.ones(first.shape, np.int64)

        follows = (flat["age"][places] == first["age"][..., None] + np.arange(n)) & (
            times < self.taken
        )
        follows = np.logical_and.accumulate(follows, axis=-1)
        spans = follows.sum(axis=-1)
        last = flat.take(np.take_along_axis(places, spans[..., None] - 1, axis=-1)[..., 0])
        first["reward"] = (flat["reward"][places] * follows * gamma ** np.arange(n)).sum(axis=-1)
        for name in self.names:
            if name.startswith("next_") or name == "terminated":
                first[name] = last[name]
        return first, spans

    def state(self) -> dict[str, Any]:
        return {"taken": self.taken, "steps": self.steps[:, :, : self.taken]}

    def restore(self, saved: dict[str, Any]) -> None:
        self.taken = saved["taken"]
        fill_records(self.steps[:, :, : self.taken], saved["steps"])
