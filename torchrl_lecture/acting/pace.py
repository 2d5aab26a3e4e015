"""Cutting long work into slices, between which Python can notice a signal."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

SLICE_SECONDS = 0.1


class Pace:
    """A number of steps that takes about SLICE_SECONDS."""

    def __init__(self) -> None:
        self.steps = 1

    @contextmanager
    def timing(self, steps: int) -> Iterator[None]:
        started = time.perf_counter()
        yield
        fitting = steps * SLICE_SECONDS / max(time.perf_counter() - started, 1e-9)
        if steps >= self.steps or fitting < steps:
            self.steps = max(int(min(fitting, 4 * self.steps)), 1)
