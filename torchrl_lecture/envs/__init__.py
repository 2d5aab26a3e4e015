"""Environments: compiled dynamics, finite tables and the Gymnasium adapter."""

from .cartpole import CartPole
from .finite import FiniteMDP, Outcome
from .gym_source import from_factory, from_id, from_object
from .mountain_car import MountainCar
from .problem import Problem
from .spaces import Spaces
from .splits import ASplit
from .walks import RandomWalk

__all__ = [
    "ASplit",
    "CartPole",
    "FiniteMDP",
    "MountainCar",
    "Outcome",
    "Problem",
    "RandomWalk",
    "Spaces",
    "from_factory",
    "from_id",
    "from_object",
]
