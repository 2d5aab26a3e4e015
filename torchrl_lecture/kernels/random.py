"""Random streams kept in arrays: cheap to pass to a kernel, and saved like any other array.

The generator is SFC64, bit for bit the same as NumPy's.
"""

import math
from enum import IntEnum

import numpy as np

from .compiler import Array, kernel

WORDS = 4


class Purpose(IntEnum):
    """Each purpose has streams of its own, so that none can disturb another."""

    TRAINING = 0
    EVALUATION = 1
    WEIGHTS = 2
    BOUNDS = 3
    TRUTH = 4
    FRESH = 5  # episodes played after training


def seed_words(seed: int, purpose: Purpose, *key: int, count: int = WORDS) -> Array:
    sequence = np.random.SeedSequence(seed, spawn_key=(int(purpose), *map(int, key)))
    return sequence.generate_state(count, np.uint64)


@kernel
def random_bits(rng: Array) -> np.uint64:
    a, b, c, counter = rng[0], rng[1], rng[2], rng[3]
    bits: np.uint64 = a + b + counter
    rng[0] = b ^ (b >> np.uint64(11))
    rng[1] = c + (c << np.uint64(3))
    rng[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + bits
    rng[3] = counter + np.uint64(1)
    return bits


@kernel
def uniform(rng: Array) -> float:
    """Uniform on [0, 1)."""
    return float(np.int64(random_bits(rng) >> np.uint64(11))) * 2.0**-53


@kernel
def normal(rng: Array) -> float:
    radius = math.sqrt(-2.0 * math.log(1.0 - uniform(rng)))
    return radius * math.cos(2.0 * math.pi * uniform(rng))


@kernel
def draw(probabilities: Array, rng: Array, lopsided: bool = False) -> int:
    """An index drawn from `probabilities`. Rounding never picks one of probability 0.

    `lopsided` changes only the speed: it branches, which pays if the processor can guess the way.
    """
    remaining = uniform(rng)
    chosen = 0
    for index in range(len(probabilities)):
        if probabilities[index] > 0.0 and remaining >= 0.0:
            chosen = index
        remaining -= probabilities[index]
        if lopsided and remaining < 0.0:
            return index
    return chosen
