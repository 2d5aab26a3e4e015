"""Losses: the mathematics of each method, one family a file."""

from ..data.batch import Batch
from .gradient_td import TDC, TDRC, PrimalDual
from .loss import Loss
from .lstd import LSTD, RecursiveLSTD
from .primitives import best_action, clip, expectation, pick, where
from .regression import Regression
from .reinforce import Reinforce
from .residual import MSBE, Residual
from .rule import Rule, Step, Update, td_error
from .td import TD, EmphaticTD, TrueOnlineTD

__all__ = [
    "LSTD",
    "MSBE",
    "TD",
    "TDC",
    "TDRC",
    "Batch",
    "EmphaticTD",
    "Loss",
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
