"""The Fourier cosine basis."""

import math

import numpy as np

from ..kernels import Array
from .basis import BoxBasis, clamped


class Fourier(BoxBasis):
    """cos(π c·z) for every c in {0, …, order}^k, with z the observation scaled to [0, 1]^k.

    The basis is meant to be used with the step size of each feature divided by ‖c‖. `damped`
    divides the feature by √‖c‖, which gives the same predictions with one step size for all.
    """

    def __init__(self, low: Array, high: Array, order: int = 3, damped: bool = True) -> None:
        self.order = order
        super().__init__(low, high, size=(order + 1) ** len(low))
        frequencies = np.indices([order + 1] * len(low)).reshape(len(low), -1)
        norms = np.maximum(np.linalg.norm(frequencies, axis=0), 1.0)
        self.amplitude = norms**-0.5 if damped else np.ones(self.size)
        self.frequencies = np.ascontiguousarray(frequencies.T, float)

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        for i in range(self.size):
            angle = 0.0
            for dimension in range(len(obs)):
                angle += self.frequencies[i, dimension] * clamped(self, obs, dimension)
            indices[i] = i
            values[i] = self.amplitude[i] * math.cos(math.pi * angle)
