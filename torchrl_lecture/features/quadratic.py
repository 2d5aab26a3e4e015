"""Quadratic forms: the exact value features of a linear system with quadratic costs."""

from ..envs import Spaces
from ..kernels import Array
from .basis import Basis


class Quadratic(Basis):
    """1, then s_i s_j for i ≤ j, on the observation as it is."""

    def __init__(self, spaces: Spaces) -> None:
        super().__init__(1 + spaces.dimensions * (spaces.dimensions + 1) // 2)

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        values[0], k = 1.0, 1
        for i in range(len(obs)):
            for j in range(i, len(obs)):
                values[k] = obs[i] * obs[j]
                k += 1
