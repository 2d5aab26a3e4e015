"""Known values in place of rewards, which turns learning into regression."""

from collections.abc import Callable

import numpy as np

from ..kernels import Array, Compilable, Record, dispatch
from ..kernels.arrays import copy_into
from ..kernels.callback import Callback, call_python

label = dispatch("label")


class Labels(Compilable):
    """None: the reward stays."""

    kernel_methods = ("label",)

    def label(self, state: int, step: Record) -> float:
        """`state` is the number of the state that `step` left, in a finite MDP."""
        return float(step.reward)


class TableLabels(Labels):
    """`values` is [states, 1], or [states, actions]."""

    def __init__(self, values: Array) -> None:
        self.values = np.ascontiguousarray(values)

    def label(self, state: int, step: Record) -> float:
        return float(self.values[state, step.action if self.values.shape[1] > 1 else 0])


class FunctionLabels(Labels):
    """Asks `function(observations [N, dimensions])`."""

    thread_safe = False

    def __init__(self, function: Callable[[Array], Array], dimensions: int) -> None:
        self.obs, self.reply = np.zeros(dimensions), np.zeros(1)
        self._callback = Callback(lambda *_: np.copyto(self.reply, function(self.obs[None])))
        self.address = self._callback.address

    def label(self, state: int, step: Record) -> float:
        copy_into(self.obs, step.obs)
        return float(self.reply[0] if call_python(self.address, 0, 0) else np.nan)
