"""Haar wavelets."""

from ..kernels import Array
from .basis import BoxBasis, cell_of


class Haar(BoxBasis):
    """In one dimension: 1, then for each level j its 2^j wavelets, +1 on the left half of their
    interval and −1 on the right. In more dimensions, all products of those.

    They span what aggregation into 2^levels groups does, but learn the coarse shape first.
    """

    def __init__(self, low: Array, high: Array, levels: int = 3) -> None:
        self.levels = levels
        super().__init__(low, high, size=2 ** (levels * len(low)), active=(levels + 1) ** len(low))

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        cells = 1 << self.levels
        indices[0], values[0], done = 0, 1.0, 1
        for dimension in range(len(obs)):
            cell = cell_of(self, obs, dimension, cells)
            for i in range(done):
                indices[i] *= cells
            for level in range(self.levels):
                half = cell >> (self.levels - level - 1)
                wavelet, sign = (1 << level) + half // 2, 1.0 - 2.0 * (half % 2)
                for i in range(done):
                    indices[(level + 1) * done + i] = indices[i] + wavelet
                    values[(level + 1) * done + i] = values[i] * sign
            done *= self.levels + 1
