"""Per-decision weighted importance sampling, and the doubly robust estimate.

With w_t the product of ratios up to step t, divided by its sum over episodes:

    importance sampling   Σ_t γ^t Σ_episodes w_t r_t
    doubly robust         mean V(s₀) + Σ_t γ^t Σ_episodes w_t δ_t,  δ = r + γV(s′) − Q(s, a)

An episode that has ended keeps its last weight. Sums are kept by bucket, for the bootstrap.
"""

import numpy as np

from ..kernels import Array, compile_kernel

WEIGHT, REWARD, ERROR, LEFT = range(4)
TIME, RUNNING_WEIGHT, SQUARES, CUT_OFF = range(4)


class WeightedSums:
    def __init__(self, buckets: int, horizon: int, gamma: float) -> None:
        self.table, self.gamma = np.zeros((4, buckets, horizon)), gamma
        self.carried = np.array([-1.0, 0.0, 0.0, 0.0])

    def add(self, rows: Array, buckets: Array, ratios: Array, errors: Array) -> None:
        args = rows, buckets, ratios, errors, self.gamma, self.table, self.carried
        compile_kernel(_accumulate, *args)(*args)

    def totals(self, draws: Array) -> tuple[Array, Array]:
        """The weighted sums of rewards and of errors, for each row of counts by bucket."""
        longest = np.flatnonzero(self.table[WEIGHT].any(axis=0)).max(initial=0) + 1
        weight, reward, error, left = draws @ self.table[..., :longest]
        total = weight + np.cumsum(left, axis=1) - left
        shares = self.gamma ** np.arange(longest) / np.where(total > 0, total, np.inf)
        return (shares * reward).sum(axis=1), (shares * error).sum(axis=1)

    @property
    def sample_size(self) -> float:
        """(Σw)² / Σw² over the episodes' last weights: how many episodes they are worth."""
        return float(np.nan_to_num(self.table[LEFT].sum() ** 2 / self.carried[SQUARES], posinf=0.0))

    @property
    def cut_off(self) -> float:
        """The share of the return that was still to come where episodes stop without ending."""
        return float(np.nan_to_num(self.carried[CUT_OFF] / self.table[LEFT].sum()))


def _accumulate(
    rows: Array,
    buckets: Array,
    ratios: Array,
    errors: Array,
    gamma: float,
    table: Array,
    carried: Array,
) -> None:
    t, weight = int(carried[TIME]), carried[RUNNING_WEIGHT]
    for i in range(len(rows)):
        if rows[i].first:
            t, weight = 0, 1.0
        if t < 0:  # past the horizon, or past a gap
            continue
        weight *= ratios[i]
        table[WEIGHT, buckets[i], t] += weight
        table[REWARD, buckets[i], t] += weight * rows[i].reward
        table[ERROR, buckets[i], t] += weight * errors[i]
        t += 1
        if rows[i].ends or t == table.shape[2]:
            table[LEFT, buckets[i], t - 1] += weight
            carried[SQUARES] += weight**2
            carried[CUT_OFF] += 0.0 if rows[i].terminated else weight * gamma**t
            t = -1
    carried[TIME], carried[RUNNING_WEIGHT] = t, weight
