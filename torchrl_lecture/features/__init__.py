"""Bases: from an observation to features, one basis a file."""

from .action_blocks import ActionBlocks
from .action_rows import ActionRows
from .afterstates import Afterstates
from .aggregation import Aggregation
from .basis import Basis, BoxBasis
from .fourier import Fourier
from .given import Given
from .identity import Identity, Scaled
from .polynomial import Polynomial
from .quadratic import Quadratic
from .rbf import RBF
from .tabular import Tabular
from .tiles import Tiles
from .wavelet import Haar

__all__ = [
    "ActionBlocks",
    "ActionRows",
    "Afterstates",
    "Aggregation",
    "Basis",
    "BoxBasis",
    "Fourier",
    "Given",
    "Haar",
    "Identity",
    "Polynomial",
    "Quadratic",
    "RBF",
    "Scaled",
    "Tabular",
    "Tiles",
]
