"""The 8-puzzle, as a table of its 181,440 solvable boards."""

from functools import cache

import numpy as np
from gymnasium import spaces

from ..kernels import Array
from .finite import FiniteMDP
from .spaces import Spaces

CELLS = 9
GOAL = (1, 2, 3, 4, 5, 6, 7, 8, 0)
# The cell that the blank reaches by going up, down, left or right; its own if it cannot.
NEIGHBOURS = np.array(
    [
        [cell - 3 * (row > 0), cell + 3 * (row < 2), cell - (column > 0), cell + (column < 2)]
        for cell, (row, column) in enumerate(np.ndindex(3, 3))
    ]
)
PLACE_VALUES = CELLS ** np.arange(CELLS)


class EightPuzzle(FiniteMDP):
    """The observation is the tile in each cell, with 0 for the blank. Each move pays −1.

    Nearly all boards are far from the goal, where a new learner sees no reward that differs. So
    each distance is equally likely at the start, unless `uniform_starts` makes each board so.
    """

    time_limit = 40

    def __init__(self, uniform_starts: bool = False) -> None:
        boards, self.depth, following = _search()
        state, action = np.nonzero(following != np.arange(len(boards))[:, None])
        reached = following[state, action]
        columns = np.broadcast_arrays(state, action, 1.0, reached, -1.0, reached == 0)
        start = (self.depth > 0) / (1 if uniform_starts else np.bincount(self.depth)[self.depth])
        super().__init__(
            np.column_stack(columns)[state > 0],
            start / start.sum(),
            spaces=Spaces.of(spaces.MultiDiscrete([CELLS] * CELLS), spaces.Discrete(4)),
            observations=boards,
        )


@cache
def _search() -> tuple[Array, Array, Array]:
    """Boards in order of distance from the goal, that distance, and where each action leads."""
    levels = [np.zeros(0, int), np.array([GOAL @ PLACE_VALUES])]
    while len(levels[-1]):  # a move always changes the distance by one
        levels.append(np.setdiff1d(_moves(levels[-1]), np.concatenate(levels[-2:])))
    codes = np.concatenate(levels)
    depth = np.repeat(np.arange(len(levels)) - 1, [len(level) for level in levels])
    order = np.argsort(codes)
    return _boards(codes), depth, order[np.searchsorted(codes[order], _moves(codes))]


def _boards(codes: Array) -> Array:
    return np.asarray(codes[:, None] // PLACE_VALUES % CELLS)


def _moves(codes: Array) -> Array:
    boards = _boards(codes)
    blank = boards.argmin(axis=1)
    tiles = np.take_along_axis(boards, NEIGHBOURS[blank], axis=1)
    shifts = PLACE_VALUES[blank, None] - PLACE_VALUES[NEIGHBOURS[blank]]
    return np.asarray(codes[:, None] + tiles * shifts)
