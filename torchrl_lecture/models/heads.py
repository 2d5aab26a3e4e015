"""What turns a network into a policy, or into action values of another shape."""

import torch
from torch import Tensor, nn

from ..data.batch import Features


class SoftmaxPolicy(nn.Module):
    """log π(· | s), from a network's logits. On a linear network, a log-linear policy."""

    def __init__(self, logits: nn.Module) -> None:
        super().__init__()
        self.logits = logits

    def forward(self, features: Features, legal: Tensor | None = None) -> Tensor:
        logits = self.logits(features)
        if legal is not None:  # a finite floor, as −inf would turn gradients into NaN
            logits = logits.masked_fill(~legal, torch.finfo(logits.dtype).min)
        return torch.log_softmax(logits, dim=-1)


class PerAction(nn.Module):
    """Q(s, ·) from a network with one output, applied to the features f(s, a) of each action."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Features) -> Tensor:
        values: Tensor = self.network(features)
        return values.squeeze(-1)


class Twin(nn.Module):
    """The two estimators of double Q-learning. Acts on their mean."""

    def __init__(self, first: nn.Module, second: nn.Module) -> None:
        super().__init__()
        self.first, self.second = first, second

    def forward(self, features: Features) -> Tensor:
        mean: Tensor = (self.first(features) + self.second(features)) / 2
        return mean
