"""Where linear methods end up, and whether TD gets there."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..features import Basis
from ..kernels import Array
from .chain import Chain
from .solve import discounted_solver


class LinearTheory:
    """For estimates Xw on a chain. `features` is a Basis, or X itself, [nodes, size].

    Where the minimiser is not unique, each method gives the one of least norm.
    """

    def __init__(self, chain: Chain, features: Basis | Any) -> None:
        self.chain = chain
        self.x = (
            _matrix(chain, features) if isinstance(features, Basis) else sparse.csr_array(features)
        )
        self._weighted = (sparse.diags_array(chain.weights) @ self.x).T.tocsr()  # XᵀD

    def least_value_error(self) -> Array:
        """The limit of Monte Carlo and of regression."""
        return _fit(self.x, self.chain.values, self.chain.weights)

    def td_fixed_point(self, lam: float = 0.0) -> Array:
        """The solution of Aw = b. With λ = 0, the least projected Bellman error."""
        return np.asarray(
            np.linalg.pinv(self.a(lam), 1e-12) @ self._traced(self.chain.rewards, lam)
        )

    def least_bellman_error(self) -> Array:
        """The limit of double sampling."""
        return _fit(self._differences, self.chain.rewards, self.chain.weights)

    def least_td_error(self) -> Array:
        """The limit of the one-sample residual gradient."""
        chain = self.chain
        discount = sparse.diags_array(float(chain.gamma) * chain.continues)
        differences = self.x[chain.source] - discount @ self.x[chain.target]
        return _fit(differences, chain.reward, chain.weights[chain.source] * chain.probability)

    def a(self, lam: float = 0.0) -> Array:
        """A = E[z(x − γx′)ᵀ]: TD(λ)'s mean update is b − Aw."""
        return self._traced(self._differences.toarray(), lam)

    def eigenvalues(self, lam: float = 0.0) -> Array:
        return np.sort_complex(np.linalg.eigvals(self.a(lam)))

    def td_diverges(self, lam: float = 0.0) -> bool:
        """Whether A has an eigenvalue with a negative real part, which no step size can mend."""
        eigenvalues = self.eigenvalues(lam)
        return bool(eigenvalues.real.min() < -1e-8 * np.abs(eigenvalues).max())

    def projected_bellman_error(self, estimates: Array) -> Array:
        """√((b − Aw)ᵀC⁺(b − Aw)), for estimates Xw of shape [..., nodes]."""
        return self.projected_norm(self.chain.residuals(estimates))

    def projected_norm(self, errors: Array) -> Array:
        """The root mean square under d of the part of `errors` that the features can hold."""
        mean_update = self._weighted @ errors.T
        return np.asarray(np.sqrt(((self._whitening @ mean_update) ** 2).sum(0)))

    @cached_property
    def is_one_hot(self) -> bool:
        return bool(np.diff(self.x.indptr).max() <= 1)

    @cached_property
    def _differences(self) -> Any:
        return self.x - self.chain.gamma * (self.chain.step @ self.x)

    @cached_property
    def _whitening(self) -> Any:
        """W with WᵀW = C⁺."""
        covariance = self._weighted @ self.x
        if self.is_one_hot:
            variances = covariance.diagonal()
            return sparse.diags_array(np.where(variances > 0, variances, np.inf) ** -0.5)
        variances, directions = np.linalg.eigh(covariance.toarray())
        kept = variances > 1e-12 * variances.max()
        return (directions[:, kept] / np.sqrt(variances[kept])).T

    def _traced(self, columns: Array, lam: float) -> Array:
        """XᵀD(I − γλP)⁻¹ columns."""
        if lam > 0:
            columns = discounted_solver(self.chain.step, self.chain.gamma * lam)(columns)
        return np.asarray(self._weighted @ columns)


def _fit(rows: Any, targets: Array, weights: Array) -> Array:
    root = np.sqrt(weights)
    targets = np.where(weights > 0, targets, 0.0)
    return np.linalg.lstsq(rows.toarray() * root[:, None], targets * root, rcond=None)[0]


def _matrix(chain: Chain, basis: Basis) -> Any:
    indices, values = basis.sparse(chain.mdp.observations)
    size = basis.size
    if chain.action_values and not basis.actions:  # a block of weights for each action
        blocks = size * np.arange(chain.mdp.actions)[:, None]
        indices, values = np.broadcast_arrays(indices[:, None] + blocks, values[:, None])
        size *= chain.mdp.actions
    nodes = np.repeat(np.arange(chain.size), basis.active)
    return sparse.csr_array((values.ravel(), (nodes, indices.ravel())), shape=(chain.size, size))
