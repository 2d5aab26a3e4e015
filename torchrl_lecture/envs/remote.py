"""An environment in a process of its own, so that several slow ones can step at once."""

import contextlib
import multiprocessing
import signal
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.util import Finalize
from typing import Any

import numpy as np
from gymnasium.vector.utils import CloudpickleWrapper

from ..cores import usable_cores
from ..errors import one_line

MOST_SUBPROCESSES = 64
SLOW_SECONDS = 5e-4  # a round trip to another process takes about a fifth of this
TIMED_STEPS = 8


def is_slow(make: Callable[[], Any]) -> bool:
    """Tried on a copy of its own. A fault is left for training to meet and report."""
    durations = []
    with contextlib.suppress(Exception), contextlib.closing(make()) as env:
        info = env.reset(seed=0)[1]
        for _ in range(TIMED_STEPS):
            mask = info.get("action_mask")
            masked = {} if mask is None else {"mask": np.array(mask, np.int8)}
            action, started = env.action_space.sample(**masked), time.perf_counter()
            *_, terminated, truncated, info = env.step(action)
            durations.append(time.perf_counter() - started)
            if terminated or truncated:
                info = env.reset()[1]
    return min(durations, default=0.0) > SLOW_SECONDS and usable_cores() > 1


class RemoteEnv:
    """Has the methods that training uses: reset, step, sample_step and close."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        self._process = multiprocessing.Process(
            target=_serve, args=(CloudpickleWrapper(make), far_end, self._pipe), daemon=True
        )
        self._process.start()
        far_end.close()
        # Also at exit, where multiprocessing would wait for ever on a process that ignores SIGTERM.
        self.close = Finalize(self, _stop, (self._pipe, self._process), exitpriority=0)
        self.reset, self.step, self.sample_step = (
            partial(self._call, name) for name in ("reset", "step", "sample_step")
        )

    def _call(self, method: str, *args: Any, **kwargs: Any) -> Any:
        try:
            self._pipe.send((method, args, kwargs))
            failure, result = self._pipe.recv()
        except (EOFError, OSError):
            raise ChildProcessError("the environment's process died") from None
        if failure:
            raise ChildProcessError(failure)
        return result

    def _set_generator(self, generator: Any) -> None:
        self._call("__setattr__", "np_random", generator)

    np_random = property(fset=_set_generator)


def _stop(pipe: Any, process: multiprocessing.Process) -> None:
    with contextlib.suppress(OSError):
        pipe.send(None)
    process.join(timeout=2)
    process.kill()
    pipe.close()


def _serve(make: Callable[[], Any], pipe: Any, parents_end: Any) -> None:
    parents_end.close()  # so that this process ends if its parent is killed
    for number in (signal.SIGINT, signal.SIGTERM):  # the parent has a checkpoint to finish first
        signal.signal(number, signal.SIG_IGN)
    with contextlib.suppress(EOFError, OSError), contextlib.closing(make()) as env:
        for method, args, kwargs in iter(pipe.recv, None):
            try:
                pipe.send((None, getattr(env, method)(*args, **kwargs)))
            except Exception as error:
                pipe.send((one_line(error), None))
