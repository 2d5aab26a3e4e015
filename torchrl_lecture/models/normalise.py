"""Standardising a network's inputs. The learner keeps the statistics up to date."""

import torch
from torch import Tensor, nn

LARGEST_SCORE = 10.0


def frozen(values: Tensor) -> nn.Parameter:
    """State that is saved with the weights, and that no gradient moves."""
    return nn.Parameter(values, requires_grad=False)


class Normalise(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.centre, self.gain = frozen(torch.zeros(inputs)), frozen(torch.ones(inputs))

    def forward(self, features: Tensor) -> Tensor:
        return ((features - self.centre) * self.gain).clamp(-LARGEST_SCORE, LARGEST_SCORE)
