"""Sharing runs among threads. Kernels release the GIL; Numba's prange would reset torch's pool."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise


def in_blocks(work: Callable[[int, int], None], count: int, threads: int) -> None:
    """Call `work(first, last)` on blocks that together cover range(count)."""
    blocks = min(threads, count)
    if blocks <= 1:
        work(0, count)
        return
    edges = [count * block // blocks for block in range(blocks + 1)]
    with ThreadPoolExecutor(blocks) as pool:
        for future in [pool.submit(work, first, last) for first, last in pairwise(edges)]:
            future.result()
