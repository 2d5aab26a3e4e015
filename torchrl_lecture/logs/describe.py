"""The spaces of a log, from what it holds."""

import math
from typing import Any

import numpy as np

from ..envs import Spaces
from ..errors import UsageError
from ..kernels import Array
from .rows import MOST_ACTIONS, Source, Spool

MOST_STATES = 2**22


def periods_of(settings: dict[str, Any], dimensions: int) -> Array:
    """0 for an entry that is no angle."""
    given = settings["period"]
    listed = given if isinstance(given, list) else [given] * dimensions
    if len(listed) != dimensions or not all(
        p is None or (type(p) in (int, float) and p >= 0) for p in listed
    ):
        raise UsageError(
            f"data.period needs one number, or {dimensions} with 0 for entries that are no angle."
        )
    return np.array([period or 0.0 for period in listed], float)


def wrapped(observations: Array, periods: Array) -> Array:
    if not periods.any():
        return observations
    return np.where(periods > 0, observations % np.where(periods > 0, periods, 1.0), observations)


def spaces_of(spool: Spool, source: Source, settings: dict[str, Any]) -> Spaces:
    """Integers are states of a table, unless there are too many or data.discrete is false."""
    dimensions = spool.dtype["obs"].shape[0]
    periods, wish = periods_of(settings, dimensions), settings["discrete"]
    wish = source.discrete if wish is None else wish
    low, high = np.full(dimensions, np.inf), np.full(dimensions, -np.inf)
    states: Any = None if wish is False else [np.arange(period) for period in periods]
    for _, piece in spool.pieces():
        parts = [piece["obs"]]
        if "next_obs" in (spool.dtype.names or ()):
            parts.append(piece["next_obs"][~column_of(piece, "terminated")])
        for seen in (wrapped(part, periods) for part in parts if len(part)):
            low, high = np.minimum(low, seen.min(axis=0)), np.maximum(high, seen.max(axis=0))
            if states and ((seen % 1).any() or (periods % 1).any()):
                states = None
            states = states and [np.union1d(*pair) for pair in zip(states, seen.T, strict=True)]
            if states and math.prod(map(len, states)) > MOST_STATES:
                states = None
    if wish and not states:
        raise UsageError(
            f"These observations are not whole numbers, or have over {MOST_STATES:,} "
            "combinations; set data.discrete=false."
        )

    layout: dict[str, Any] = {"shape": [dimensions]}
    if states:
        layout = {"counts": list(map(len, states)), "starts": [int(ids[0]) for ids in states]} | (
            layout if dimensions > 1 else {}
        )
        if any(np.ptp(ids) >= len(ids) for ids in states):
            layout |= {
                "labels": [ids.astype(int).tolist() for ids in states],
                "starts": [0] * dimensions,
            }
    else:
        low, high = np.where(periods > 0, 0.0, low), np.where(periods > 0, periods, high)
        layout |= {"low": low.tolist(), "high": high.tolist(), "dtype": "float64"}
    labels = _action_labels(source, settings["actions"])
    return Spaces(layout, len(labels), action_labels=labels)


def _action_labels(source: Source, listed: Any) -> list[Any]:
    if len(source.actions) > MOST_ACTIONS:
        return [None]  # continuous; only the logged policy can be evaluated
    if listed is None:
        return sorted(source.actions, key=lambda label: (isinstance(label, str), label))
    if (
        not isinstance(listed, list)
        or len(set(map(str, listed))) < len(listed)
        or not all(a in listed for a in source.actions)
    ):
        raise UsageError(
            "data.actions must list each action once, with the log's among them: "
            f"{list(source.actions)[:20]}."
        )
    return listed


def column_of(records: Array, role: str, absent: Any = False) -> Array:
    return records[role] if role in (records.dtype.names or ()) else np.full(len(records), absent)
