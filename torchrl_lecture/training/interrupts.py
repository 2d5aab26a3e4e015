"""Stopping on Ctrl-C or SIGTERM, at a moment when the state can be saved."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Interrupted(KeyboardInterrupt):
    """Its message says how to resume."""

    signal_number: int = signal.SIGINT


class StopRequest:
    def __init__(self) -> None:
        self.signal_number: int | None = None

    def check(self) -> None:
        if self.signal_number is not None:
            raise Interrupted

    @contextmanager
    def listening(self) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        previous = {
            number: signal.signal(number, self._note) for number in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def _note(self, number: int, frame: Any) -> None:
        if self.signal_number is None:
            self.signal_number, self._noted = number, time.monotonic()
        elif time.monotonic() - self._noted > 2:  # asked again: a step hangs, so give up on saving
            raise SystemExit(128 + number)
