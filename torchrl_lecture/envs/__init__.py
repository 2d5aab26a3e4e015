"""Environments: compiled dynamics, finite tables and the Gymnasium adapter."""

from .acrobot import Acrobot
from .boyan import Boyan
from .cartpole import CartPole
from .chain_walk import ChainWalk
from .control_traps import AliasedFork, MaximisationBias, ShortCorridor, TwoMinima
from .divergence import Baird, Spiral, WTo2W
from .eight_puzzle import EightPuzzle
from .finite import FiniteMDP, Outcome
from .gym_source import from_factory, from_id, from_object
from .lqg import LQG
from .mountain_car import MountainCar
from .pacman import PacMan, PacManImage
from .pendulum import Pendulum
from .problem import Problem, SteeredProblem
from .rings import ControlRing, DiscreteRing
from .sde_rings import SDERing, SteeredRing
from .spaces import Spaces
from .splits import APresplit, ASplit
from .tic_tac_toe import TicTacToe
from .walks import RandomWalk

__all__ = [
    "Pendulum",
    "APresplit",
    "ASplit",
    "Acrobot",
    "AliasedFork",
    "Baird",
    "Boyan",
    "CartPole",
    "ChainWalk",
    "ControlRing",
    "DiscreteRing",
    "EightPuzzle",
    "FiniteMDP",
    "LQG",
    "MaximisationBias",
    "MountainCar",
    "Outcome",
    "PacMan",
    "PacManImage",
    "Problem",
    "SteeredProblem",
    "RandomWalk",
    "SDERing",
    "ShortCorridor",
    "Spaces",
    "Spiral",
    "SteeredRing",
    "TicTacToe",
    "TwoMinima",
    "WTo2W",
    "from_factory",
    "from_id",
    "from_object",
]
