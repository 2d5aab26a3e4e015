"""The Monte Carlo policy gradient."""

from torch import Tensor, nn

from ..data.batch import Batch
from .loss import Loss
from .primitives import pick


class Reinforce(Loss):
    """∇J = E[Σ_t γ^t G_t ∇log π(a_t|s_t)], estimated from one episode.

    Without γ^t (`discounted=False`) this is no longer the gradient of J, but late steps count as
    much as early ones, which usually learns faster.
    """

    discounted: bool = True

    def forward(self, model: nn.Module, batch: Batch) -> Tensor:
        log_probability = pick(model(batch.obs, batch.legal), batch.action)
        weight = batch.gamma**batch.age if self.discounted else 1.0
        objective: Tensor = (weight * batch.returns * log_probability).sum()
        return -objective
