"""Value networks and policies. Each maps features [..., inputs] to [..., outputs]."""

from .cnn import CNN
from .heads import Dueling, PerAction, Twin
from .linear import Linear
from .mlp import MLP
from .policies import FactoredPolicy, GaussianPolicy, SoftmaxPolicy
from .spiral import Spiral

__all__ = [
    "Dueling",
    "CNN",
    "FactoredPolicy",
    "GaussianPolicy",
    "Linear",
    "MLP",
    "PerAction",
    "SoftmaxPolicy",
    "Spiral",
    "Twin",
]
