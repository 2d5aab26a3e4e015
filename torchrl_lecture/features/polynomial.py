"""All monomials up to a total degree."""

import math
from itertools import combinations_with_replacement

import numpy as np

from ..kernels import Array
from .basis import BoxBasis, scaled


class Polynomial(BoxBasis):
    """1, z₀, z₁, …, z₀², z₀z₁, …, with z the observation scaled to [−1, 1] and not clipped."""

    def __init__(self, low: Array, high: Array, degree: int = 2) -> None:
        super().__init__(low, high, size=math.comb(len(low) + degree, degree))
        monomials = [
            factors
            for count in range(degree + 1)
            for factors in combinations_with_replacement(range(len(low)), count)
        ]
        # Each monomial is an earlier one times one more factor.
        position = {factors: i for i, factors in enumerate(monomials)}
        self.parent = np.array([position[factors[:-1]] for factors in monomials])
        self.factor = np.array([factors[-1] if factors else 0 for factors in monomials])

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        values[0] = 1.0
        for i in range(1, self.size):
            values[i] = values[self.parent[i]] * (2.0 * scaled(self, obs, self.factor[i]) - 1.0)
