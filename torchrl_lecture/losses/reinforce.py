"""The Monte Carlo policy gradient."""

from typing import Any

from torch import Tensor

from ..data.batch import Batch
from .loss import Loss


class Reinforce(Loss):
    """∇J = E[Σ_t γ^t (G_t − b(s_t)) ∇log π(a_t|s_t)], estimated from one episode.

    The baseline b is 0 or, with algo.baseline, a network `critic` that is fitted to G. Without γ^t
    (`discounted=False`) this is no longer the gradient of J, but late steps count as much as early
    ones, which usually learns faster.
    """

    discounted: bool = True

    def forward(self, model: Any, batch: Batch) -> Tensor:
        log_prob = model.distribution(batch.obs, batch.legal).log_prob(batch.action)
        weight = batch.gamma**batch.age if self.discounted else 1.0
        critic = getattr(self, "critic", None)
        error = (
            batch.returns - critic(batch.obs).squeeze(-1) if critic is not None else batch.returns
        )
        loss: Tensor = -(weight * error.detach() * log_prob).sum()
        return loss + error.square().mean() / 2 if critic is not None else loss
