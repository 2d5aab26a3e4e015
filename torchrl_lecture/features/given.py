"""Features listed state by state."""

import numpy as np
from numpy.typing import ArrayLike

from ..envs import Spaces
from ..errors import UsageError
from ..kernels import Array
from ..kernels.arrays import copy_into
from .basis import Basis


class Given(Basis):
    """`matrix` is x(s), [states, size], or f(s, a), [states, actions, size]."""

    def __init__(self, spaces: Spaces, matrix: ArrayLike) -> None:
        table = np.array(matrix, float)
        fitting = [(spaces.states,), (spaces.states, spaces.actions)]
        if spaces.dimensions != 1 or table.shape[:-1] not in fitting:
            raise UsageError(
                f"features.matrix has shape {list(table.shape)}; it needs a Discrete observation, "
                "and a row for each state, or for each state and action."
            )
        super().__init__(table.shape[-1], actions=spaces.actions if table.ndim == 3 else 0)
        self.rows = table.reshape(len(table), -1)

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        copy_into(values[: self.entries], self.rows[int(obs[0])])
