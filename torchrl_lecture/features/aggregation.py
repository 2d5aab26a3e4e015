"""State aggregation: neighbouring states share one weight."""

from ..kernels import Array
from .basis import BoxBasis, cell_of


class Aggregation(BoxBasis):
    """Each range is cut into `groups` equal parts, and each box of that grid is one feature."""

    def __init__(self, low: Array, high: Array, groups: int = 10) -> None:
        self.groups = groups
        super().__init__(low, high, size=groups ** len(low), active=1)

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        box = 0
        for dimension in range(len(obs)):
            box = box * self.groups + cell_of(self, obs, dimension, self.groups)
        indices[0], values[0] = box, 1.0
