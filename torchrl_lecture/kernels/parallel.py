"""Sharing runs among threads. Kernels release the GIL; Numba's prange would reset torch's pool."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise

BLOCKS_PER_THREAD = 32  # so that a thread on a busy core holds nobody up


def in_blocks(work: Callable[[int, int], None], count: int, threads: int) -> None:
    """Call `work(first, last)` on blocks that together cover range(count)."""
    if min(threads, count) <= 1:
        work(0, count)
        return
    blocks = min(threads * BLOCKS_PER_THREAD, count)
    waiting = iter(list(pairwise(count * block // blocks for block in range(blocks + 1))))

    def take_blocks() -> None:
        for first, last in waiting:
            work(first, last)

    helpers = [_pool(os.getpid(), threads - 1).submit(take_blocks) for _ in range(threads - 1)]
    try:
        take_blocks()
    finally:
        wait(helpers)
    for helper in helpers:
        helper.result()


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    """Starting a thread takes milliseconds, so they are kept. A forked process needs its own."""
    return ThreadPoolExecutor(threads)
