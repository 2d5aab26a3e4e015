"""Transitions as the rows of a least-squares problem: z, x − γx′ and r."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..data.batch import Features, Sparse, each_tensor
from ..kernels import Array, compile_kernel
from .learner import Setup

SPARSE_BELOW = 1 / 8  # with a larger share of active features, a dense product is faster


class Rows(NamedTuple):
    traces: Sparse | Tensor
    differences: Sparse | Tensor
    rewards: Tensor


class Design:
    """Features are a dense basis's own, or sparse: [T, outputs, active] into flat weights."""

    def __init__(self, setup: Setup) -> None:
        self.encoder, self.outputs, self.gamma = setup.encoder, setup.outputs, setup.gamma
        self.size, basis = setup.runs.model_size, setup.encoder.basis
        self.sparse = basis.active < SPARSE_BELOW * self.size and not basis.dense

    def features(self, observations: Array) -> Features:
        basis, tensor = self.encoder.basis, self.encoder.tensor
        if basis.dense:
            return self.encoder(observations)
        indices, values = (tensor(part) for part in basis.sparse(observations))
        if basis.actions:
            return Sparse(indices, values)
        offsets = basis.size * torch.arange(self.outputs, device=indices.device)
        return Sparse(
            indices[:, None] + offsets[:, None], values[:, None].expand(-1, self.outputs, -1)
        )

    def now_and_next(self, steps: Array) -> tuple[Features, Features]:
        """The features of obs and of next_obs. Most states are both, and are encoded once."""
        obs, next_obs, count = steps["obs"], steps["next_obs"], len(steps)
        fresh = np.flatnonzero(np.append(True, (obs[1:] != next_obs[:-1]).any(axis=1)))
        features = self.features(np.concatenate([next_obs, obs[fresh]]))
        rows = np.arange(-1, count - 1)
        rows[fresh] = count + np.arange(len(fresh))
        at = self.encoder.tensor(rows)
        now = each_tensor(lambda part: part.index_select(0, at), features)
        return now, each_tensor(lambda part: part[:count], features)

    def values(self, features: Features, weights: Tensor) -> Array:
        if isinstance(features, Sparse):
            return (weights[features.indices] * features.values).sum(-1).cpu().numpy()
        return (features @ weights.view(-1, features.shape[-1]).T).flatten(1).cpu().numpy()

    def mixed(self, features: Features, shares: Array) -> Features:
        """Σ_a shares[t, a] x(s_t, a)."""
        weight = self.encoder.tensor(shares)[..., None]
        if isinstance(features, Sparse):
            return Sparse(features.indices.flatten(1), (features.values * weight).flatten(1))
        if features.dim() == 3:
            return (features * weight).sum(1)
        return (features[:, None] * weight).flatten(1)

    def taken(self, features: Features, actions: Array) -> Features:
        """x(s_t, a_t)."""
        if isinstance(features, Sparse):
            at = self.encoder.tensor(
                np.array([np.arange(len(actions)), actions * (self.outputs > 1)])
            )
            return Sparse(features.indices[at[0], at[1]], features.values[at[0], at[1]])
        if features.shape[1:] == (self.size,):
            return features
        return self.mixed(features, np.eye(self.outputs)[actions])

    def rows(
        self, steps: Array, now: Features, following: Features, lam: float, trace: Array
    ) -> Rows:
        """`trace` is z before the first of `steps`, and is left as z after the last."""
        tensor, x = self.encoder.tensor, self.taken(now, steps["action"])
        policy = steps["next_policy"] if self.outputs > 1 else 1.0
        onward: Any = self.mixed(
            following, np.where(steps["terminated"][:, None], 0.0, -self.gamma * policy)
        )
        differences: Features
        if isinstance(x, Sparse):
            differences = Sparse(*(torch.cat(pair, dim=1) for pair in zip(x, onward, strict=True)))
        else:
            differences = onward.add_(x)

        traces = x if (steps["rho"] == 1).all() else weighted(x, tensor(steps["rho"]))
        if lam > 0:
            rows = self.dense(traces).cpu().numpy().copy()
            args = rows, self.gamma * lam * steps["trace_ratio"], trace
            compile_kernel(_accumulate_traces, *args)(*args)
            traces = torch.from_numpy(rows).to(self.encoder.device)
        if not self.sparse:
            traces, differences = self.dense(traces), self.dense(differences)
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


def weighted(rows: Features, factors: Tensor) -> Features:
    if isinstance(rows, Sparse):
        return Sparse(rows.indices, rows.values * factors[:, None])
    return rows * factors[:, None]


def _accumulate_traces(rows: Array, decays: Array, trace: Array) -> None:
    for t in range(len(rows)):
        for i in range(len(trace)):
            total = decays[t] * trace[i] + rows[t, i]
            rows[t, i] = trace[i] = total if abs(total) > 1e-100 else 0.0  # denormals are slow
