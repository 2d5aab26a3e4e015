"""Value networks and policies. Each maps features [..., inputs] to [..., outputs]."""

from .heads import PerAction, SoftmaxPolicy, Twin
from .linear import Linear
from .mlp import MLP

__all__ = ["MLP", "Linear", "PerAction", "SoftmaxPolicy", "Twin"]
