"""Intervals around a mean."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000
MOST_UNITS = 2000  # beyond this the bootstrap is the normal interval, which costs nothing


@lru_cache(maxsize=4)
def resampling_weights(units: int) -> NDArray[np.int64]:
    """[RESAMPLES, units]: how often each unit is drawn. The same on every call."""
    return np.random.default_rng(0).multinomial(units, np.full(units, 1 / units), RESAMPLES)


def bootstrap_interval(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The ends [2, …] of a 95% interval for the mean over the first axis. NaN means "absent"."""
    present = ~np.isnan(values)
    filled = np.where(present, values, 0.0)
    with np.errstate(all="ignore"):
        if len(values) > MOST_UNITS:
            mean = filled.sum(0) / present.sum(0)
            error = np.sqrt((((filled - mean) * present) ** 2).sum(0)) / present.sum(0)
            return np.array([mean - 1.96 * error, mean + 1.96 * error])
        weights = resampling_weights(len(values)).astype(float)
        means = np.sort(weights @ filled / (weights @ present), axis=0)  # NaN sorts last
    places = (np.multiply.outer([0.025, 0.975], (~np.isnan(means)).sum(0))).astype(int)
    return np.take_along_axis(means, places, axis=0)


def means_and_margins(
    values: NDArray[np.float64], group: NDArray[np.int64], groups: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each group of rows and each column: the mean, and half of Student's 95% interval.

    NaN means "absent". One value has no interval.
    """

    def sums(table: NDArray[Any]) -> NDArray[np.float64]:
        return np.array([np.bincount(group, column, groups) for column in table.T], float).T

    present = ~np.isnan(values)
    with np.errstate(all="ignore"):
        counts = sums(present)
        means = sums(np.where(present, values, 0.0)) / counts
        squares = sums(np.where(present, values - means[group], 0.0) ** 2)
        return means, student(counts - 1) * np.sqrt(squares / (counts - 1) / counts)


def student(freedom: NDArray[np.float64]) -> NDArray[np.float64]:
    """The 97.5% point of t, to 0.1%. SciPy has it, but takes longer to import than a job to run."""
    series = (
        1.959964
        + 2.372271 / freedom
        + 2.8225 / freedom**2
        + 2.5558 / freedom**3
        + 1.59 / freedom**4
    )
    return np.select([freedom == 1, freedom == 2], [12.706, 4.303], series)
