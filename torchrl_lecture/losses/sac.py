"""Soft actor-critic, with two critics and a learned temperature (Haarnoja and others, 2018)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call

from ..data.batch import Batch
from .loss import Loss


class SAC(Loss):
    """The sum of three losses, each of which moves only its own weights:

        critics      ½ Σ_i (Q_i(s, a) − y)²,  y = r + γ [min Q̄_i(s′, a′) − α log π(a′|s′)]
        policy       α log π(ã|s) − min Q_i(s, ã)
        temperature  −log α · (log π(ã|s) + target entropy)

    The job supplies the networks `critics` and their slowly following copy Q̄, `lagged`. The target
    entropy is −1 for each entry of the action, on a range of ±1.
    """

    def __init__(self) -> None:
        super().__init__()
        self.log_temperature = nn.Parameter(torch.zeros(()))

    def forward(self, model: Any, batch: Batch) -> Tensor:
        temperature = self.log_temperature.detach().exp()
        with torch.no_grad():
            action, log_prob = _draw(model.distribution(batch.next_obs), batch.noise[:, 0])
            soft_value = self.lagged(batch.next_obs, action).amin(0) - temperature * log_prob
            target = batch.reward + batch.discount * soft_value
        critic_loss = (self.critics(batch.obs, batch.action.tanh()) - target).square().sum(0) / 2

        action, log_prob = _draw(model.distribution(batch.obs), batch.noise[:, 1])
        held = {name: weight.detach() for name, weight in self.critics.named_parameters()}
        value = functional_call(self.critics, held, (batch.obs, action), tie_weights=False).amin(0)
        temperature_loss = -self.log_temperature * (log_prob.detach() - action.shape[-1])
        total: Tensor = critic_loss + temperature * log_prob - value + temperature_loss
        return total.mean()


def _draw(policy: Any, noise: Tensor) -> tuple[Tensor, Tensor]:
    """An action in (−1, 1), and its log density there."""
    u = policy.draw(noise)
    return u.tanh(), policy.log_prob(u) + policy.log_half_width
