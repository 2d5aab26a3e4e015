"""Sharing runs among threads. Kernels release the GIL; Numba's prange would reset torch's pool."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
BLOCKS_PER_THREAD = 32  # so that a thread on a busy core holds nobody up


def usable_cores() -> int:
    """Those that this process may run on, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((CGROUP / f).read_text() for f in files).split())
            cores = min(cores or 1, max(quota // period, 1)) if quota > 0 else cores
    return cores or 1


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
