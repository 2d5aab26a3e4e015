"""Transitions as the rows of a least-squares problem: z, x − γx′ and r."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..data.batch import Sparse
from ..kernels import Array, compile_kernel
from .learner import Setup

SPARSE_BELOW = 1 / 8  # with a larger share of active features, a dense product is faster


class Rows(NamedTuple):
    traces: Sparse | Tensor
    differences: Sparse | Tensor
    rewards: Tensor


class Design:
    """A state's features are (indices, values), each [T, outputs, active], into flat weights."""

    def __init__(self, setup: Setup) -> None:
        self.encoder, self.outputs, self.gamma = setup.encoder, setup.outputs, setup.gamma
        self.size = setup.runs.model_size
        self.sparse = setup.encoder.basis.active < SPARSE_BELOW * self.size

    def features(self, observations: Array) -> Sparse:
        basis, tensor = self.encoder.basis, self.encoder.tensor
        indices, values = (tensor(part) for part in basis.sparse(observations))
        if basis.actions:
            return Sparse(indices, values)
        offsets = basis.size * torch.arange(self.outputs, device=indices.device)
        return Sparse(
            indices[:, None] + offsets[:, None], values[:, None].expand(-1, self.outputs, -1)
        )

    def values(self, features: Sparse, weights: Tensor) -> Array:
        return (weights[features.indices] * features.values).sum(-1).cpu().numpy()

    def rows(self, steps: Array, now: Sparse, following: Sparse, lam: float, trace: Array) -> Rows:
        """`trace` is z before the first of `steps`, and is left as z after the last."""
        tensor = self.encoder.tensor
        taken = tensor(steps["action"] * (self.outputs > 1))
        every = torch.arange(len(steps), device=taken.device)
        x = Sparse(now.indices[every, taken], now.values[every, taken])

        policy = steps["next_policy"] if self.outputs > 1 else 1.0
        weight = tensor(np.where(steps["terminated"][:, None], 0.0, -self.gamma * policy))
        differences = Sparse(
            torch.cat([x.indices, following.indices.flatten(1)], dim=1),
            torch.cat([x.values, (following.values * weight[..., None]).flatten(1)], dim=1),
        )
        weighted = Sparse(x.indices, x.values * tensor(steps["rho"])[:, None])
        traces = weighted if self.sparse and lam == 0 else weighted.dense(self.size)
        if lam > 0:
            args = (
                self.dense(traces).cpu().numpy(),
                self.gamma * lam * steps["trace_ratio"],
                trace,
            )
            compile_kernel(_accumulate_traces, *args)(*args)
            traces = tensor(args[0])
        if not self.sparse:
            return Rows(traces, differences.dense(self.size), tensor(steps["reward"]))
        return Rows(traces, differences, tensor(steps["reward"]))

    def dense(self, part: Sparse | Tensor) -> Tensor:
        return part.dense(self.size) if isinstance(part, Sparse) else part

    def add(self, rows: Rows, matrix: Tensor, vector: Tensor) -> None:
        """matrix += Σ z(x − γx′)ᵀ and vector += Σ zr."""
        z, v, rewards = rows
        if isinstance(z, Sparse):
            assert isinstance(v, Sparse)
            cells = z.indices[:, :, None] * self.size + v.indices[:, None]
            products = z.values[:, :, None] * v.values[:, None]
            matrix.view(-1).scatter_add_(0, cells.flatten(), products.flatten())
            vector.scatter_add_(0, z.indices.flatten(), (z.values * rewards[:, None]).flatten())
            return
        vector.addmv_(z.T, rewards)
        if isinstance(v, Sparse):
            transposed = torch.zeros_like(matrix)
            for indices, values in zip(v.indices.T, v.values.T, strict=True):
                transposed.index_add_(0, indices, values[:, None] * z)
            matrix += transposed.T
        else:
            matrix.addmm_(z.T, v)


def _accumulate_traces(rows: Array, decays: Array, trace: Array) -> None:
    for t in range(len(rows)):
        for i in range(len(trace)):
            total = decays[t] * trace[i] + rows[t, i]
            rows[t, i] = trace[i] = total if abs(total) > 1e-100 else 0.0  # denormals are slow
