"""Which metric says how good a run is."""

from collections.abc import Collection

# The first of these that a job has is its score; the sign makes more better.
SCORES = {"eval/exact_return": 1, "eval/return": 1, "error/value": -1, "train/return": 1}


def score_among(names: Collection[str]) -> str:
    return next((name for name in SCORES if name in names), "train/return")
