"""Linear models. On one-hot features, a table."""

import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from ..data.batch import Features, Sparse
from ..errors import UsageError


class Linear(nn.Module):
    """x ↦ Wx, in float64 and without a bias: a basis brings its own constant feature."""

    def __init__(self, inputs: int, outputs: int, init: ArrayLike = 0.0) -> None:
        super().__init__()
        try:
            weight = torch.as_tensor(init, dtype=torch.float64).expand(outputs, inputs)
        except (RuntimeError, TypeError, ValueError) as error:
            raise UsageError(
                f"model.init does not fit {outputs} × {inputs} weights; give one number, or one "
                "for each feature."
            ) from error
        self.weight = nn.Parameter(weight.clone())

    def forward(self, features: Features) -> Tensor:
        if isinstance(features, Sparse):
            active = nn.functional.embedding(features.indices, self.weight.T)
            return (active * features.values.unsqueeze(-1)).sum(-2)
        return features.to(self.weight.dtype) @ self.weight.T
