"""All monomials up to a total degree."""

import math

import numpy as np

from ..kernels import Array
from .basis import BoxBasis, scaled


class Polynomial(BoxBasis):
    """1, z₀, z₁, …, z₀², z₀z₁, …, with z the observation scaled to [−1, 1] and not clipped."""

    def __init__(self, low: Array, high: Array, degree: int = 2) -> None:
        super().__init__(low, high, size=math.comb(len(low) + degree, degree))
        # Each monomial is an earlier one times one more factor, no lower than that one's last.
        self.parent, self.factor = np.zeros((2, self.size), np.int64)
        parent, made = 0, 1
        while made < self.size:
            factors = range(self.factor[parent], len(low))
            self.parent[made : made + len(factors)] = parent
            self.factor[made : made + len(factors)] = factors
            parent, made = parent + 1, made + len(factors)

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        values[0] = 1.0
        for i in range(1, self.size):
            values[i] = values[self.parent[i]] * (2.0 * scaled(self, obs, self.factor[i]) - 1.0)
