"""Pictures as the networks take them, and the changes that training makes to them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

ORDERS = torch.tensor([[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]])


def levelled(pictures: Tensor) -> Tensor:
    """Pictures (N, 3, h, w) uint8 as numbers around 0."""
    return pictures.contiguous(memory_format=torch.channels_last).float().div_(64).sub_(2)


def relit(pictures: Tensor, generator: torch.Generator, tint: float = 0.04) -> Tensor:
    """Levelled pictures, each brighter or darker, and a little tinted."""
    gains = 1 + 0.15 * spread((len(pictures), 1, 1, 1), generator)
    gains = (gains + tint * spread((len(pictures), 3, 1, 1), generator)).to(pictures.device)
    return torch.addcmul(2 * gains - 2, pictures, gains)


def recoloured(pictures: Tensor, generator: torch.Generator) -> Tensor:
    """Pictures with their channels in another order, the same for all."""
    return pictures[:, ORDERS[int(torch.randint(len(ORDERS), (), generator=generator))]]


def spread(shape: tuple[int, ...], generator: torch.Generator) -> Tensor:
    """Even draws from -1 to 1."""
    return 2 * torch.rand(shape, generator=generator) - 1


def windows(pictures: Tensor, rows: Tensor, corners: Tensor, side: int) -> Tensor:
    """Squares (N, 3, side, side) of pictures `rows` (N,), from top left pixels (N, 2)."""
    every = pictures.permute(0, 2, 3, 1).unfold(1, side, 1).unfold(2, side, 1).movedim(3, -1)
    return every[rows, corners[:, 1], corners[:, 0]].permute(0, 3, 1, 2)


def patches(pictures: Tensor, rows: Tensor, pixels: Tensor, side: int) -> Tensor:
    """Squares around whole pixels (N, 2), which are first brought inside the picture."""
    padded = functional.pad(pictures, [side // 2] * 4, mode="replicate")
    return windows(padded, rows, inside(pixels, pictures), side)


def inside(pixels: Tensor, pictures: Tensor) -> Tensor:
    """The nearest whole pixels (..., 2) that the pictures have."""
    last = torch.tensor(pictures.shape[:1:-1], device=pixels.device) - 1
    return pixels.round().long().clamp(min=0).minimum(last)


def convolution(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, gaps: int = 1
) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=gaps, dilation=gaps, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )
