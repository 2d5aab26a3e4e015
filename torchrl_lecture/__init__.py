"""Reinforcement learning with function approximation, from a table to a deep network."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import LectureError, TrainingError, UsageError
from .registration import register_problems

if TYPE_CHECKING:
    from . import envs, exact, features, losses, models
    from .agent import Agent, load
    from .api import evaluate, export, make_report, train
    from .training.running import Result

__version__ = "0.3.0"
__all__ = [
    "Agent",
    "LectureError",
    "Result",
    "TrainingError",
    "UsageError",
    "envs",
    "evaluate",
    "exact",
    "export",
    "features",
    "load",
    "losses",
    "make_report",
    "models",
    "train",
]

_HOMES = {"Agent": "agent", "load": "agent", "Result": "training.running"}
_HOMES |= dict.fromkeys(("train", "evaluate", "export", "make_report"), "api")

register_problems()


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` and a misspelt name need not wait for torch."""
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    if name in __all__:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
