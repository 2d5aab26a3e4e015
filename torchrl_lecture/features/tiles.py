"""Tile coding: several shifted grids, with one active tile in each."""

import numpy as np

from ..kernels import Array
from .basis import BoxBasis, clamped


class Tiles(BoxBasis):
    """`tilings` grids whose tiles are 1/`tiles` of each range wide.

    Grid t is shifted by t × (1, 3, 5, …) / tilings of a tile, so that the grids do not line up
    along the diagonal. One more tile in each dimension covers the shift.
    """

    kernel_constants = (*BoxBasis.kernel_constants, "active")

    def __init__(self, low: Array, high: Array, tilings: int = 8, tiles: int = 8) -> None:
        self.tiles = tiles
        super().__init__(low, high, size=tilings * (tiles + 1) ** len(low), active=tilings)
        self.shifts = np.outer(2 * np.arange(len(low)) + 1, np.arange(tilings)) % tilings / tilings

    def encode(self, obs: Array, indices: Array, values: Array) -> None:
        for tiling in range(self.active):
            indices[tiling], values[tiling] = tiling, 1.0
        for dimension in range(len(obs)):
            position = clamped(self, obs, dimension) * self.tiles
            for tiling in range(self.active):
                tile = int(position + self.shifts[dimension, tiling])
                indices[tiling] = indices[tiling] * (self.tiles + 1) + tile
