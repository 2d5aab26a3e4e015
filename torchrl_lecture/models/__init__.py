"""Value networks and policies. Each maps features [..., inputs] to [..., outputs]."""

from .heads import PerAction, SoftmaxPolicy, Twin
from .linear import Linear
from .mlp import MLP
from .spiral import Spiral

__all__ = [
    "Linear",
    "MLP",
    "PerAction",
    "SoftmaxPolicy",
    "Spiral",
    "Twin",
]
