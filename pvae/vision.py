"""The convolutional autoencoder (CAE) that turns a frame into visual features."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pvae.recipes import VisionRecipe

BOTTLENECK = 10


def feature_count(separated: bool) -> int:
    return BOTTLENECK * (3 if separated else 1)


class Autoencoder(nn.Module):
    """One CAE. Stride-2 layers bring an image to 15×20, and a stride-5 layer to 3×4."""

    def __init__(self, channels: int, halvings: Sequence[int]) -> None:
        super().__init__()
        widths = [channels, *halvings]
        down = [nn.Conv2d(a, b, kernel_size=4, stride=2, padding=1) for a, b in pairwise(widths)]
        up = [
            nn.ConvTranspose2d(a, b, kernel_size=4, stride=2, padding=1)
            for a, b in pairwise(widths[::-1])
        ]
        self.encoder = nn.Sequential(
            *_rectified(*down, nn.Conv2d(widths[-1], 64, kernel_size=8, stride=5, padding=2)),
            nn.Flatten(),
            *_rectified(nn.Linear(768, 384), nn.Linear(384, 192)),
            nn.Linear(192, BOTTLENECK),
        )
        self.decoder = nn.Sequential(
            *_rectified(nn.Linear(BOTTLENECK, 192), nn.Linear(192, 384)),
            nn.Unflatten(1, (32, 3, 4)),
            *_rectified(
                nn.ConvTranspose2d(
                    32, widths[-1], kernel_size=8, stride=5, padding=2, output_padding=1
                ),
                *up[:-1],
            ),
            up[-1],
        )


class Vision(nn.Module):
    """One CAE for whole images, or one for each colour channel (the paper's section III-D)."""

    background: Tensor

    def __init__(self, recipe: VisionRecipe, separated: bool) -> None:
        super().__init__()
        self.recipe, self._channels = recipe, 1 if separated else 3
        self.size = feature_count(separated)
        count = 3 if separated and not recipe.shared else 1
        self.networks = nn.ModuleList(
            Autoencoder(self._channels, recipe.halvings) for _ in range(count)
        )
        self.register_buffer("background", torch.zeros(3, *recipe.image_size))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def prepare(self, frames: np.ndarray) -> Tensor:
        """Frames (N, H, W, 3) uint8 of any size as input (N, 3, h, w) uint8."""
        images = torch.from_numpy(frames).permute(0, 3, 1, 2)
        return functional.interpolate(
            images, self.recipe.image_size, mode="bilinear", antialias=True
        )

    def forward(self, images: Tensor) -> Tensor:
        """Features (N, 30) or (N, 10)."""
        pixels = images.to(self.background.device) / 255
        if self.recipe.subtract_background:
            pixels = 4 * (pixels - self.background)
        return self._apply_to_channels("encoder", pixels, (self._channels, *pixels.shape[2:]))

    def logits(self, features: Tensor) -> Tensor:
        """The reconstruction (N, 3, h, w), before its sigmoid."""
        logits = self._apply_to_channels("decoder", features, (BOTTLENECK,))
        return logits + self.background.logit(0.01) if self.recipe.subtract_background else logits

    def loss(self, images: Tensor) -> Tensor:
        logits = self.logits(self(images))
        return functional.binary_cross_entropy_with_logits(logits, images.to(logits.device) / 255)

    def _apply_to_channels(self, half: str, values: Tensor, shape: tuple[int, ...]) -> Tensor:
        shares = zip(self.networks, values.chunk(len(self.networks), 1), strict=True)
        results = [getattr(network, half)(share.reshape(-1, *shape)) for network, share in shares]
        return torch.cat([r.reshape(len(values), -1, *r.shape[2:]) for r in results], 1)


def _rectified(*layers: nn.Module) -> list[nn.Module]:
    return [module for layer in layers for module in (layer, nn.ReLU())]
