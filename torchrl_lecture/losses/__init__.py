"""Losses: the mathematics of each method, one family a file."""

from ..data.batch import Batch
from .actor_critic import A2C, PPO, CriticOnly
from .gradient_td import TDC, TDRC, PrimalDual
from .loss import Loss
from .lstd import LSTD, RecursiveLSTD
from .primitives import best_action, clip, expectation, pick, where
from .regression import Regression
from .reinforce import Reinforce
from .residual import MSBE, Residual
from .rule import Rule, Step, Update, td_error
from .sac import SAC
from .td import TD, EmphaticTD, HuberTD, TrueOnlineTD

__all__ = [
    "SAC",
    "A2C",
    "PPO",
    "CriticOnly",
    "LSTD",
    "MSBE",
    "TD",
    "TDC",
    "TDRC",
    "Batch",
    "EmphaticTD",
    "Loss",
    "HuberTD",
    "PrimalDual",
    "RecursiveLSTD",
    "Regression",
    "Reinforce",
    "Residual",
    "Rule",
    "Step",
    "TrueOnlineTD",
    "Update",
    "best_action",
    "clip",
    "expectation",
    "pick",
    "td_error",
    "where",
]
