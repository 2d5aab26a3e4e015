"""Convolutional networks."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..envs import Spaces
from ..errors import UsageError
from .mlp import MLP

# Each layer's (channels, kernel, stride). The large one is the DQN paper's.
LARGE = ((32, 8, 4), (64, 4, 2), (64, 3, 1))
SMALL = ((16, 3, 1), (32, 3, 2))
LARGE_FROM = 36  # pixels


class CNN(nn.Module):
    """Reads an image from the start of the flat input; what follows joins the dense layers.

    Channels may come first or last: they are taken to be the shortest axis.
    """

    def __init__(
        self,
        inputs: int,
        outputs: int,
        spaces: Spaces,
        layers: Sequence[Sequence[int]] | None = None,
        hidden: Sequence[int] = (256,),
    ) -> None:
        super().__init__()
        if spaces.image is None or inputs < math.prod(spaces.image):
            raise UsageError("model=cnn needs an image, with features=identity; use model=mlp.")
        self.shape = [1] * (3 - len(spaces.image)) + spaces.image
        self.channels_last, self.pixels = self.shape[2] < self.shape[0], math.prod(self.shape)
        brightest = float(spaces.high[: self.pixels].max())
        self.scale = 1 / brightest if 0 < brightest < math.inf else 1.0

        channels, self.convolutions = self.shape[2 * self.channels_last], nn.Sequential()
        for width, kernel, stride in layers or (LARGE if self.shape[1] >= LARGE_FROM else SMALL):
            self.convolutions.extend([nn.Conv2d(channels, width, kernel, stride), nn.ReLU()])
            channels = width
        try:
            found = self._convolve(torch.zeros(1, self.pixels)).shape[1]
        except RuntimeError:
            raise UsageError(
                "The image is too small for model.layers; use smaller kernels."
            ) from None
        self.dense = MLP(found + inputs - self.pixels, outputs, hidden, "relu")

    def _convolve(self, flat: Tensor) -> Tensor:
        images = flat.reshape(-1, *self.shape) * self.scale
        maps: Tensor = self.convolutions(images.movedim(-1, 1) if self.channels_last else images)
        return maps.flatten(1)

    def forward(self, features: Tensor) -> Tensor:
        found = self._convolve(features[..., : self.pixels]).view(*features.shape[:-1], -1)
        outputs: Tensor = self.dense(torch.cat([found, features[..., self.pixels :]], dim=-1))
        return outputs
