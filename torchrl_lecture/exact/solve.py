"""The one linear system behind values and state weightings."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from ..kernels import Array

# γ = 1 is taken as the limit from below, so a loop without an exit makes no singular matrix.
ALMOST_ONE = 1 - 1e-13
LARGEST_FACTORED = 20_000  # beyond this, the factors of a branching chain can fill all memory


def discounted_solver(step: Any, gamma: float) -> Callable[[Array], Array]:
    """The function x ↦ (I − γ step)⁻¹x, factored once."""
    return linalg.splu(_system(step, gamma)).solve


def _system(step: Any, gamma: float) -> Any:
    return sparse.identity(step.shape[0], format="csc") - min(gamma, ALMOST_ONE) * step.tocsc()


def discounted_sum(step: Any, vector: Array, gamma: float) -> Array:
    """Σ_k (γ step)^k vector. ±inf where the sum has no limit, NaN if it could not be found."""
    if len(vector) <= LARGEST_FACTORED or step.nnz <= len(vector):
        total = discounted_solver(step, gamma)(vector)
    else:
        system = _system(step, gamma).tocsr()
        total, failed = linalg.bicgstab(system, vector, rtol=1e-9, maxiter=2_000)
        total = np.full(len(vector), np.nan) if failed else total
    endless = np.abs(total) > 1e-4 * np.abs(vector).max() / (1 - ALMOST_ONE)
    return np.where(endless, np.copysign(np.inf, total), total)
