"""The observation itself: the usual input of a neural network."""

import numpy as np

from ..envs import Spaces
from ..kernels import Array
from .basis import Basis


class Identity(Basis):
    """Continuous entries as they are and discrete ones one-hot, then a constant 1 if `bias`."""

    def __init__(self, spaces: Spaces, bias: bool = False) -> None:
        widths = np.maximum(spaces.categories, 1)
        self.first_index = np.cumsum(widths) - widths
        self.discrete = spaces.categories > 0
        active = len(widths) + bias if self.discrete.any() else None
        super().__init__(int(widths.sum()) + bias, active)
        self.changes_nothing = self.dense and not bias
        self.centre, self.gain = np.zeros(len(widths)), np.ones(len(widths))

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        for i in range(len(obs)):
            if self.discrete[i]:
                indices[i], values[i] = self.first_index[i] + int(obs[i]), 1.0
            else:
                indices[i] = self.first_index[i]
                values[i] = (obs[i] - self.centre[i]) * self.gain[i]
        if self.active > len(obs):
            indices[len(obs)], values[len(obs)] = self.size - 1, 1.0


class Scaled(Identity):
    """The same, with the range from `low` to `high` moved to [−1, 1]."""

    def __init__(self, spaces: Spaces, low: Array, high: Array, bias: bool = False) -> None:
        super().__init__(spaces, bias)
        self.changes_nothing = False
        self.centre = (low + high) / 2
        self.gain = 2 / np.where(high > low, high - low, 2.0)
