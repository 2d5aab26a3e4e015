"""State-action features for the 8-puzzle: the board that a move leads to."""

from ..envs import Spaces
from ..envs.eight_puzzle import CELLS, NEIGHBOURS
from ..errors import UsageError
from ..kernels import Array
from .basis import Basis


class Afterstates(Basis):
    """One feature for each (cell, tile). A network on these is a value function of boards."""

    def __init__(self, spaces: Spaces) -> None:
        if spaces.categories.tolist() != [CELLS] * CELLS or spaces.actions != NEIGHBOURS.shape[1]:
            raise UsageError("features=afterstates is for env=eight_puzzle; leave features= out.")
        super().__init__(CELLS * CELLS, active=CELLS, actions=spaces.actions)

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        blank = 0
        for cell in range(CELLS):
            blank = cell if obs[cell] == 0 else blank
        for action in range(self.actions):
            moved = NEIGHBOURS[blank, action]
            for cell in range(CELLS):
                tile = obs[moved] if cell == blank else 0 if cell == moved else obs[cell]
                indices[action * CELLS + cell] = cell * CELLS + int(tile)
                values[action * CELLS + cell] = 1.0
