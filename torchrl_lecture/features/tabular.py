"""One feature for each state. A linear model on these is a table."""

from ..envs import Spaces
from ..errors import UsageError
from ..kernels import Array
from .basis import Basis


class Tabular(Basis):
    """An observation with several discrete entries gets a state for every combination."""

    kernel_constants = (*Basis.kernel_constants, "active")

    def __init__(self, spaces: Spaces) -> None:
        if spaces.states is None:
            raise UsageError(
                "features=tabular needs discrete observations, and this environment's are "
                "continuous; use features=tiles."
            )
        super().__init__(size=spaces.states, active=1)
        self.categories = spaces.categories

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        state = 0
        for dimension in range(len(obs)):
            state = state * self.categories[dimension] + int(obs[dimension])
        indices[0] = state
        values[0] = 1.0
