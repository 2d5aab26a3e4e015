"""The Fourier basis."""

import math

import numpy as np

from ..kernels import Array
from .basis import BoxBasis, clamped


class Fourier(BoxBasis):
    """cos(π c·z) for every c in {0, …, order}^k, with z the observation scaled to [0, 1]^k.

    For `periodic` states, such as angles: 1, then cos(2π c·z) and sin(2π c·z) for one of each
    pair ±c in {−order, …, order}^k.

    The basis is meant to be used with the step size of each feature divided by ‖c‖. `damped`
    divides the feature by √‖c‖, which gives the same predictions with one step size for all.
    """

    def __init__(
        self, low: Array, high: Array, order: int = 3, damped: bool = True, periodic: bool = False
    ) -> None:
        side, dimensions = 2 * order + 1 if periodic else order + 1, len(low)
        super().__init__(low, high, size=side**dimensions)
        c = np.indices([side] * dimensions).reshape(dimensions, -1).T
        self.phase = np.zeros(self.size)
        # `stride` places earlier, one entry of c is lower by 1; at `unit`, c is that 1 alone.
        self.stride, self.unit = np.zeros((2, self.size), np.uint64)
        if periodic:
            c = np.repeat(c[self.size // 2 :] - order, 2, axis=0)[1:]
            self.phase[2::2] = -math.pi / 2
            self.stride[5:], self.unit[:] = 2 * (c[5:, -1] >= 2 - order), 1
        else:
            self.stride[:] = ((c >= 2) * side ** np.arange(dimensions)[::-1]).max(axis=1)
            self.unit[:] = self.stride
        norms = np.maximum(np.linalg.norm(c, axis=1), 1.0)
        self.amplitude = norms**-0.5 if damped else np.ones(self.size)
        self.frequencies = np.ascontiguousarray(c * math.pi * (2 if periodic else 1))

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        for i in range(self.size):
            stride = self.stride[i]
            if stride:  # cos(a + b) = 2 cos b cos a − cos(a − b) spares most of the cosines
                lower = np.uint64(i) - stride
                values[i] = 2.0 * values[self.unit[i]] * values[lower] - values[lower - stride]
            else:
                angle = self.phase[i]
                for dimension in range(len(obs)):
                    angle += self.frequencies[i, dimension] * clamped(self, obs, dimension)
                values[i] = math.cos(angle)
        for i in range(self.size):
            values[i] *= self.amplitude[i]
