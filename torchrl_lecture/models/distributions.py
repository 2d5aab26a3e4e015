"""Action distributions, with only what losses need: torch.distributions would double a step."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

LOG_STD_RANGE = (-20.0, 2.0)
LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)


@dataclass
class Categorical:
    log_probabilities: Tensor

    def log_prob(self, action: Tensor) -> Tensor:
        return self.log_probabilities.gather(-1, action.long().unsqueeze(-1)).squeeze(-1)

    def entropy(self) -> Tensor:
        logs = self.log_probabilities.clamp(min=-1e4)  # 0 · a masked action's floor could overflow
        return -(logs.exp() * logs).sum(-1)


@dataclass
class Categoricals:
    """Independent choices, one for each entry of the action."""

    parts: list[Categorical]

    def log_prob(self, action: Tensor) -> Tensor:
        return torch.stack([p.log_prob(action[..., i]) for i, p in enumerate(self.parts)]).sum(0)

    def entropy(self) -> Tensor:
        return torch.stack([part.entropy() for part in self.parts]).sum(0)


@dataclass
class Normal:
    """Over u. The action is centre + half_width · u, with tanh u for u if squashed."""

    mean: Tensor
    log_std: Tensor
    log_half_width: float = 0.0  # summed over the action's entries
    squashed: bool = False

    def draw(self, noise: Tensor) -> Tensor:
        """u from standard normal `noise`, differentiably."""
        return self.mean + self.log_std.exp() * noise

    def log_prob(self, u: Tensor) -> Tensor:
        """The log density of the action that u stands for, in the environment's units."""
        scores = (u - self.mean) * torch.exp(-self.log_std)
        logs = -0.5 * scores.square() - self.log_std - LOG_ROOT_TWO_PI
        if self.squashed:  # log(1 − tanh² u), in a form that does not round to log 0
            logs = logs - 2 * (math.log(2) - u - nn.functional.softplus(-2 * u))
        return logs.sum(-1) - self.log_half_width

    def entropy(self) -> Tensor:
        """Of u: a squashed action's has no closed form."""
        return (self.log_std + 0.5 + LOG_ROOT_TWO_PI).expand_as(self.mean).sum(-1)
