"""Weights and an eligibility trace whose steps cost only as much as the active features.

The trace is kept as z = scale · direction, and the weights as w = base + travelled · direction.
Decaying z, or moving w along z, then changes one number. Before `scale` gets small enough to cost
precision, the vectors are brought up to date and entries of z under CUTOFF are dropped.
"""

from typing import NamedTuple

import numpy as np

from ..acting.predictors import Encoded, block, dot, entry
from ..kernels import Array, Frozen, kernel, record_type
from ..kernels.arrays import CACHE_LINE_PAIR, add_scaled

CUTOFF = 1e-8
SCALE_RANGE = 1e3
LONGEST_WAIT = 256  # steps; settling is also when divergence is noticed

SCALARS = record_type(
    scale=np.float64,
    travelled=np.float64,
    count=np.int64,  # of `members`
    waited=np.int64,
    memory=np.float64,  # the rule's carried number
    dual_scale=np.float64,  # h = dual_scale · its part of `base`, so that shrinking h is cheap too
    diverged=np.bool_,
    padding=(np.uint8, (CACHE_LINE_PAIR,)),
)


class Weights(NamedTuple):
    """One run's vectors."""

    base: Array
    direction: Array
    members: Array  # the indices at which direction is non-zero
    listed: Array  # true at those indices
    scalars: Array  # starts with this run's record; a kernel cannot return a bare one in a tuple
    dense: bool  # members come in whole blocks, and stay
    cutoff: float
    diverge_at: float


@kernel
def value(basis: Frozen, w: Weights, origin: int, features: Encoded, action: int) -> float:
    """w[origin:] · x(s, action)."""
    if w.scalars[0].count == 0:
        return dot(basis, w.base, origin, features, action)
    if basis.dense:
        along = dot(basis, w.direction, origin, features, action)
        return float(dot(basis, w.base, origin, features, action) + w.scalars[0].travelled * along)
    settled, along = 0.0, 0.0
    for k in range(basis.active):
        index, feature = entry(basis, origin, features, action, k)
        settled += w.base[index] * feature
        along += w.direction[index] * feature
    return float(settled + w.scalars[0].travelled * along)


@kernel
def add(basis: Frozen, w: Weights, origin: int, x: Encoded, action: int, amount: float) -> None:
    """w[origin:] += amount · x(s, action)."""
    if amount == 0.0:
        return
    travelled, bounded = w.scalars[0].travelled, True
    if basis.dense:
        start, values = block(basis, origin, x, action)
        base, direction = w.base[start:], w.direction[start:]
        for k in range(len(values)):
            base[k] += amount * values[k]
            bounded &= abs(base[k] + travelled * direction[k]) <= w.diverge_at
    else:
        for k in range(basis.active):
            index, feature = entry(basis, origin, x, action, k)
            w.base[index] += amount * feature
            pending = travelled * w.direction[index] if travelled != 0.0 else 0.0
            bounded &= abs(w.base[index] + pending) <= w.diverge_at
    w.scalars[0].diverged |= not bounded


@kernel
def extend(basis: Frozen, w: Weights, origin: int, x: Encoded, action: int, amount: float) -> None:
    """z[origin:] += amount · x(s, action), leaving w as it is."""
    amount, travelled = amount / w.scalars[0].scale, w.scalars[0].travelled
    if basis.dense:
        start, values = block(basis, origin, x, action)
        add_scaled(w.direction[start:], amount, values)
        add_scaled(w.base[start:], -travelled * amount, values)
        for index in range(start, start if w.listed[start] else start + len(values)):
            _enlist(w, index)
    else:
        for k in range(basis.active):
            index, feature = entry(basis, origin, x, action, k)
            w.direction[index] += amount * feature
            w.base[index] -= travelled * amount * feature
            if not w.listed[index]:
                _enlist(w, index)


@kernel
def _enlist(w: Weights, index: int) -> None:
    w.listed[index] = True
    w.members[w.scalars[0].count] = index
    w.scalars[0].count += 1


@kernel
def decay(w: Weights, factor: float) -> None:
    """z ← factor · z."""
    scalars = w.scalars[0]
    scalars.scale *= factor
    scalars.waited += 1
    if not 1 / SCALE_RANGE < abs(scalars.scale) < SCALE_RANGE or scalars.waited >= LONGEST_WAIT:
        _settle(w)


@kernel
def move(w: Weights, amount: float) -> None:
    """w ← w + amount · z."""
    w.scalars[0].travelled += amount * w.scalars[0].scale


@kernel
def _settle(w: Weights) -> None:
    scalars = w.scalars[0]
    scale, travelled, kept, bounded = scalars.scale, scalars.travelled, 0, True
    for position in range(scalars.count):
        index = w.members[position]
        w.base[index] += travelled * w.direction[index]
        bounded &= abs(w.base[index]) <= w.diverge_at
        remaining = scale * w.direction[index]
        keep = abs(remaining) > w.cutoff
        w.direction[index] = remaining if keep else 0.0
        keep |= w.dense
        w.listed[index] = keep
        w.members[np.uint64(kept)] = index
        kept += keep
    scalars.scale, scalars.travelled, scalars.count, scalars.waited = 1.0, 0.0, kept, 0
    scalars.diverged |= not bounded
