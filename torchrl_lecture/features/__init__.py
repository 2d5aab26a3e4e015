"""Bases: from an observation to features, one basis a file."""

from .action_blocks import ActionBlocks
from .basis import Basis, BoxBasis
from .fourier import Fourier
from .identity import Identity, Scaled
from .polynomial import Polynomial
from .tabular import Tabular
from .tiles import Tiles

__all__ = [
    "ActionBlocks",
    "Basis",
    "BoxBasis",
    "Fourier",
    "Identity",
    "Polynomial",
    "Scaled",
    "Tabular",
    "Tiles",
]
