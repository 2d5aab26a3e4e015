"""How much each bucket of a log moves LSTD's estimate c·w: to first order, cᵀÂ⁻¹ Σ zδ.

Resampling these numbers gives the bootstrap without solving the equations again.
"""

import numpy as np
import torch

from ..data.batch import Sparse
from ..kernels import Array
from ..learners.design import weighted
from ..learners.least_squares import LSTDLearner


class Influence:
    def __init__(self, learner: LSTDLearner, run: int, buckets: int) -> None:
        self.design, self.equations = learner.design, learner.up_to_date(run)
        self.sums = learner.runs.weights.new_zeros(buckets + 1, self.design.size)  # the last is c
        self.trace, self.starts = np.zeros(self.design.size), 0

    def add(
        self, steps: Array, buckets: Array, errors: Array, starts: Array, policy: Array
    ) -> None:
        design = self.design
        now = design.features(steps["obs"])
        traces = design.rows(steps, now, now, self.equations.loss.lam, self.trace).traces
        self._add(weighted(traces, design.encoder.tensor(errors)), buckets)
        if starts.any():
            at_starts = design.mixed(design.features(steps["obs"][starts]), policy[starts])
            self._add(at_starts, np.full(starts.sum(), len(self.sums) - 1))
            self.starts += starts.sum()

    def _add(self, rows: Sparse | torch.Tensor, buckets: Array) -> None:
        places = self.design.encoder.tensor(buckets)
        if isinstance(rows, Sparse):
            cells = places[:, None] * self.design.size + rows.indices
            self.sums.view(-1).scatter_add_(0, cells.flatten(), rows.values.flatten())
        else:
            self.sums.index_add_(0, places, rows)

    def by_bucket(self) -> Array:
        moves = self.sums[:-1] @ self.equations.sensitivity(self.sums[-1] / self.starts)
        return np.asarray((moves - moves.mean()).cpu().numpy())
