"""The one-parameter model on which on-policy TD diverges, after Tsitsiklis and Van Roy."""

import math

import torch
from torch import Tensor, nn

GROWTH = 0.05
FREQUENCY = math.sqrt(3) / 2


class Spiral(nn.Module):
    """V(s; θ) = exp(εθ) cos(ωθ + 2πs/3), on one-hot features of three states."""

    def __init__(self) -> None:
        super().__init__()
        self.theta = nn.Parameter(torch.zeros(1, dtype=torch.float64))

    def forward(self, features: Tensor) -> Tensor:
        phase = 2 * math.pi / 3 * (features @ features.new_tensor([[0.0], [1.0], [2.0]]))
        return torch.exp(GROWTH * self.theta) * torch.cos(FREQUENCY * self.theta + phase)
