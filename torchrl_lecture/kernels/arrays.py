"""Array operations for kernels, which cannot use the NumPy forms that allocate."""

import numpy as np

from .compiler import Array, kernel, vectorised

CACHE_LINE_PAIR = 128


@kernel
def copy_into(target: Array, source: Array) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@vectorised
def inner(first: Array, second: Array) -> float:
    total = first[0] - first[0]  # a zero of the arrays' own precision
    for i in range(len(second)):
        total += first[i] * second[i]
    return total


@vectorised
def add_scaled(target: Array, amount: float, source: Array) -> None:
    for i in range(len(source)):
        target[i] += amount * source[i]


@kernel
def best_legal(values: Array, legal: Array) -> int:
    """The first legal action of greatest value; 0 if none is legal."""
    best = -1
    for action in range(len(legal)):
        if legal[action] > 0 and (best < 0 or values[action] > values[best]):
            best = action
    return max(best, 0)


def padded_rows(rows: int, width: int, dtype: type) -> Array:
    """Scratch rows of at least `width`, so far apart that two threads share no cache line."""
    return np.zeros((rows, width + CACHE_LINE_PAIR // np.dtype(dtype).itemsize), dtype)
