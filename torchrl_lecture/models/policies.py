"""Policy classes. Each wraps a network, and a loss asks it for `distribution(features, legal)`."""

import numpy as np
import torch
from torch import Tensor, nn

from ..data.batch import Features
from ..envs import Spaces
from .distributions import LOG_STD_RANGE, Categorical, Categoricals, Normal


class SoftmaxPolicy(nn.Module):
    """log π(· | s), from a network's logits. On a linear network, tabular or log-linear."""

    def __init__(self, logits: nn.Module) -> None:
        super().__init__()
        self.logits = logits

    def forward(self, features: Features, legal: Tensor | None = None) -> Tensor:
        logits = self.logits(features)
        if legal is not None:  # a finite floor, as −inf would turn gradients into NaN
            logits = torch.where(legal, logits, torch.finfo(logits.dtype).min)
        return torch.log_softmax(logits, dim=-1)

    def distribution(self, features: Features, legal: Tensor | None = None) -> Categorical:
        return Categorical(self(features, legal))


class FactoredPolicy(nn.Module):
    """The logits of each entry of a MultiDiscrete action, one entry after another."""

    def __init__(self, logits: nn.Module, counts: list[int]) -> None:
        super().__init__()
        self.logits, self.counts = logits, counts

    def forward(self, features: Features) -> Tensor:
        logits: Tensor = self.logits(features)
        return logits

    def distribution(self, features: Features, legal: Tensor | None = None) -> Categoricals:
        parts = self(features).split(self.counts, dim=-1)
        return Categoricals([Categorical(part.log_softmax(-1)) for part in parts])


class GaussianPolicy(nn.Module):
    """Means, then log deviations. If `squashed`, the network gives both; otherwise the deviations
    are weights of their own, the same in every state.
    """

    def __init__(self, network: nn.Module, spaces: Spaces, squashed: bool) -> None:
        super().__init__()
        self.network, self.squashed = network, squashed
        self.log_half_width = float(np.log(np.maximum(spaces.control_range[1], 1e-12)).sum())
        if not squashed:
            self.log_std = nn.Parameter(torch.zeros(spaces.controls))

    def forward(self, features: Features) -> Tensor:
        normal = self.distribution(features)
        return torch.cat([normal.mean, normal.log_std.expand_as(normal.mean)], dim=-1)

    def distribution(self, features: Features, legal: Tensor | None = None) -> Normal:
        outputs = self.network(features)
        mean, log_std = outputs.chunk(2, dim=-1) if self.squashed else (outputs, self.log_std)
        return Normal(mean, log_std.clamp(*LOG_STD_RANGE), self.log_half_width, self.squashed)
