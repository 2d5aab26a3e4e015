"""Intervals around a mean."""

from functools import lru_cache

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
