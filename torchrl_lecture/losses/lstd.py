"""Least-squares temporal differences: TD's fixed point, solved for and not stepped towards."""

import torch
from torch import Tensor

from ..kernels import Array, compile_kernel
from .loss import Loss

# Below this share of the matrix's largest diagonal entry, a ridge would vanish in rounding.
LEAST_RELATIVE_RIDGE = 1e-13
LEAST_DENOMINATOR = 1e-8


class LSTD(Loss):
    """Â = Σ z(x − γx′)ᵀ + εI,  b̂ = Σ zr,  w = Â⁻¹b̂,  with z ← ρ(γλz + x).

    The ridge ε keeps Â invertible when features overlap or some are never active.
    """

    lam: float = 0.0
    ridge: float = 1e-6

    def solve(self, matrix: Tensor, vector: Tensor) -> Tensor:
        least = LEAST_RELATIVE_RIDGE * matrix.diagonal().abs().max().clamp(min=1.0)
        regular = matrix.clone()
        regular.diagonal().add_(least.clamp(min=self.ridge))
        weights: Tensor = torch.linalg.solve_ex(regular, vector).result
        return weights


class RecursiveLSTD(Loss):
    """The same weights after every step, in O(d²), by keeping B = Â⁻¹ from B = I/ε on.

    With v = x − γx′ and k = Bz / (1 + vᵀBz):  w ← w + k(r − vᵀw),  B ← B − k(vᵀB).
    """

    lam: float = 0.0
    ridge: float = 1e-6

    def absorb(self, inverse: Array, weights: Array, z: Array, v: Array, reward: Array) -> None:
        args = (inverse, weights, z, v, reward, weights.copy(), weights.copy())
        compile_kernel(_sherman_morrison, *args)(*args)


def _sherman_morrison(
    inverse: Array, weights: Array, z: Array, v: Array, reward: Array, right: Array, left: Array
) -> None:
    size = len(weights)
    for t in range(len(reward)):
        denominator, error = 1.0, reward[t]
        for i in range(size):
            left[i] = 0.0
        for i in range(size):  # B is not symmetric, so Bz and vᵀB are both needed
            total = 0.0
            for j in range(size):
                total += inverse[i, j] * z[t, j]
            for j in range(size):
                left[j] += v[t, i] * inverse[i, j]
            right[i] = total
            denominator += v[t, i] * total
            error -= v[t, i] * weights[i]
        # Â can pass through a singular matrix. This gives the step a weight of 1 ± 1e-8 to miss it.
        if abs(denominator) < LEAST_DENOMINATOR:
            denominator = LEAST_DENOMINATOR
        for i in range(size):
            gain = right[i] / denominator
            weights[i] += gain * error
            for j in range(size):
                inverse[i, j] -= gain * left[j]
