"""Exact answers on finite MDPs: true values, errors, and where each method ends up."""

from .chain import Chain
from .control import optimal_values, start_value
from .linear import LinearTheory

__all__ = ["Chain", "LinearTheory", "optimal_values", "start_value"]
