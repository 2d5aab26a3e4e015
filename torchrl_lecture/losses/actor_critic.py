"""Policy gradients with a learned V, the network `critic`. The learner gives advantages by GAE."""

from typing import Any

import torch
from torch import Tensor

from ..data.batch import Batch
from .loss import Loss


class A2C(Loss):
    """−E[Â log π(a|s)] − entropy · H(π) + value_weight · E[(G^λ − V(s))²]."""

    entropy: float = 0.0
    value_weight: float = 0.5

    def forward(self, model: Any, batch: Batch) -> Tensor:
        policy = model.distribution(batch.obs, batch.legal)
        gain = self.gain(policy.log_prob(batch.action), batch)
        if isinstance(self.entropy, Tensor) or self.entropy:
            gain = gain + self.entropy * policy.entropy()
        return self.value_weight * value_loss(self.critic, batch) - gain.mean()

    def gain(self, log_prob: Tensor, batch: Batch) -> Tensor:
        return batch.advantage * log_prob


class PPO(A2C):
    """The gain is min(rÂ, clip(r, 1 − ε, 1 + ε)Â), with r = π(a|s) / π_old(a|s)."""

    clip: float = 0.2

    def gain(self, log_prob: Tensor, batch: Batch) -> Tensor:
        ratio = torch.exp(log_prob - batch.old_log_prob)
        clipped = ratio.clamp(1 - self.clip, 1 + self.clip)
        return torch.minimum(ratio * batch.advantage, clipped * batch.advantage)


class CriticOnly(Loss):
    """For the natural gradient, whose learner moves the policy by a step of its own."""

    def forward(self, model: Any, batch: Batch) -> Tensor:
        return value_loss(self.critic, batch)


def value_loss(critic: Any, batch: Batch) -> Tensor:
    error: Tensor = critic(batch.obs).squeeze(-1) - batch.returns
    return (error * error).mean()
