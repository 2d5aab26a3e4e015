"""State-action features f(s, a) from any basis on states."""

from ..kernels import Array
from .basis import Basis, encode


class ActionBlocks(Basis):
    """x(s) placed in the block of action a, with zeros in the other actions' blocks."""

    def __init__(self, inner: Basis, actions: int) -> None:
        super().__init__(inner.size * actions, inner.active, actions)
        self.inner = inner

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        encode(self.inner, obs, indices, values)
        for k in range(self.active if self.inner.dense else 0):
            indices[k] = k
        for k in range(self.active, self.entries):
            indices[k] = indices[k - self.active] + self.inner.size
            values[k] = values[k - self.active]
