"""State-action features that the environment computes itself."""

from ..envs import Spaces
from ..errors import UsageError
from ..kernels import Array
from ..kernels.arrays import copy_into
from .basis import Basis


class ActionRows(Basis):
    """The observation is a matrix [actions, size], and row a is f(s, a)."""

    def __init__(self, spaces: Spaces) -> None:
        shape = spaces.layout.get("shape", [])
        if len(shape) != 2 or shape[0] != spaces.actions:
            raise UsageError(
                "features=action_rows needs an observation with one row for each action, as in "
                "env=pacman; otherwise leave features= out."
            )
        super().__init__(shape[1], actions=spaces.actions)

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        copy_into(values[: self.entries], obs)
