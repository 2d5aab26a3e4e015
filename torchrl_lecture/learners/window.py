"""The forward view, for both engines: steps wait in a window until their return is known."""

import numpy as np

from ..data.returns import lambda_returns
from ..kernels import Array, Compilable, Frozen, Record, kernel
from ..losses.targets import SAMPLED
from .learner import Setup

LONGEST_WINDOW = 4096


def looks_forward(algo: dict[str, object]) -> bool:
    return algo.get("view") == "forward" or (algo.get("n", 1) != 1 and not algo.get("replay"))


class Window(Compilable):
    """With `algo.n` it slides along the episode. Otherwise it fills until the episode ends.

    A window that is cut short, by a time limit or by its capacity, ends in the current estimate.
    """

    def __init__(self, setup: Setup) -> None:
        n = setup.algo.get("n", 1)
        self.slides = n > 1
        self.capacity = n if self.slides or not looks_forward(setup.algo) else LONGEST_WINDOW
        self.capacity = min(self.capacity, setup.lanes.problem.time_limit or self.capacity)
        self.gamma = setup.gamma
        takes_lam = setup.algo.get("view") == "forward" and hasattr(setup.loss, "lam")
        self.lam = np.where((setup.lam > 0) | takes_lam, setup.lam, 1.0)
        # Where this holds, the values inside the window cancel and need not be computed.
        self.telescopes = (self.lam == 1) & (
            setup.loss.target == SAMPLED and not setup.actor.weighs
        )
        # For each run and step: its value, the value of its successor, and its return.
        self.values = np.zeros((len(setup.runs), 3, self.capacity))


@kernel
def attach_returns(window: Frozen, lane: Record, steps: Array) -> int:
    """Turn the first steps into terminal ones whose reward is their return. Returns how many."""
    count, values = lane.stored, window.values[lane.run]
    lambda_returns(
        steps[:count], values[0], values[1], window.gamma, window.lam[lane.run], values[2]
    )
    last = steps[count - 1]
    complete: int = 1 if window.slides and not (last.terminated or last.truncated) else count
    for t in range(complete):
        steps[t].reward, steps[t].terminated = values[2, t], True
    return complete


@kernel
def slide(lane: Record, steps: Array, used: int) -> None:
    lane.stored -= used
    lane.ready = False
    for t in range(lane.stored):
        steps[t] = steps[t + used]
