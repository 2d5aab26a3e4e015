"""Action values of other shapes, from plain networks."""

import torch
from torch import Tensor, nn

from ..data.batch import Features


class Dueling(nn.Module):
    """Q = V + A − mean A, from a network whose outputs are the advantages and then V."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Features) -> Tensor:
        outputs: Tensor = self.network(features)
        advantages = outputs[..., :-1]
        return advantages + (outputs[..., -1:] - advantages.mean(-1, keepdim=True))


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


class Critics(nn.ModuleList):
    """Q_i(s, a) for a vector action, [critics, batch], from networks on the two joined."""

    def forward(self, features: Tensor, action: Tensor) -> Tensor:
        joined = torch.cat([features, action], dim=-1)
        return torch.stack([critic(joined).squeeze(-1) for critic in self])
