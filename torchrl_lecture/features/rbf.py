"""Radial basis functions."""

import math

from ..kernels import Array
from .basis import BoxBasis, clamped

NEGLIGIBLE = 1e-30  # products of smaller factors would be denormal, and slow


class RBF(BoxBasis):
    """exp(−‖z − c‖² / 2σ²) for each c on an even grid over the box, corners included.

    σ is `width` times the distance between neighbouring centres.
    """

    def __init__(self, low: Array, high: Array, centres: int = 5, width: float = 1.0) -> None:
        self.centres, self.width = centres, float(width)
        super().__init__(low, high, size=centres ** len(low))

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        # A Gaussian is a product over dimensions, so few exponentials are needed.
        values[0], done = 1.0, 1
        for dimension in range(len(obs) - 1, -1, -1):
            position = clamped(self, obs, dimension) * (self.centres - 1)
            for centre in range(self.centres - 1, -1, -1):
                factor = math.exp(-0.5 * ((position - centre) / self.width) ** 2)
                for i in range(done):
                    product = values[i] * factor
                    values[centre * done + i] = product if product > NEGLIGIBLE else 0.0
            done *= self.centres
