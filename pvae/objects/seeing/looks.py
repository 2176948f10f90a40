"""What an object looks like, and exactly where it stands, from a patch around it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pvae.objects.seeing.outlines import COLOURS
from pvae.objects.seeing.pictures import convolution

LOOKS = 32  # half of them of its form, and half of its colours


class PatchEncoder(nn.Module):
    """A patch and its place on the table, as `size` numbers."""

    def __init__(self, size: int, width: int = 16) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            convolution(3, width, kernel=4, stride=2),
            convolution(width, 2 * width, stride=2),
            convolution(2 * width, 2 * width),
            convolution(2 * width, 3 * width, stride=2),
        ).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.seen, self.placed = nn.Linear(3 * width * 25, 128), nn.Linear(2, 128)
        self.out = nn.Sequential(nn.SiLU(), nn.Linear(128, 128), nn.SiLU(), nn.Linear(128, size))

    def forward(self, patches: Tensor, places: Tensor) -> Tensor:
        """(N, size) for levelled patches (N, 3, 40, 40) and scaled places (N, 2)."""
        features = self.convolutions(patches).permute(0, 2, 3, 1).flatten(1)
        return self.out(self.seen(features) + self.placed(places))


class Looks(nn.Module):
    """Features that tell which words are used of an object. No word is marked as a colour."""

    def __init__(self, words: int, trace: int) -> None:
        super().__init__()
        self.form = PatchEncoder(LOOKS // 2)
        self.colour = nn.Sequential(
            nn.Linear(2 * COLOURS, 64), nn.SiLU(), nn.Linear(64, LOOKS // 2)
        )
        self.level = nn.BatchNorm1d(LOOKS, affine=False)
        self.words = nn.Linear(2 * LOOKS, words)
        self.verbs = nn.Sequential(nn.Linear(trace, 48), nn.SiLU(), nn.Linear(48, words))

    def forward(self, forms: Tensor, colours: Tensor, places: Tensor) -> Tensor:
        """(N, LOOKS) for outlines and their scaled places (N, 2)."""
        hues = functional.normalize(colours.unflatten(1, (-1, 3)), dim=2).flatten(1)
        coloured = self.colour(torch.cat([4 * (colours - 0.5), 6 * (hues - 0.55)], 1))
        return self.level(torch.cat([self.form(forms, places), coloured], 1))

    def loss(self, visited: Tensor, traces: Tensor, shares: Tensor, usual: Tensor) -> Tensor:
        """`visited` (B, 2, LOOKS) has the first and last objects that each step came down to.

        `shares` (B, W) says how many of the step's sentences have each word, and `usual` (W,) how
        many of any step's do. The movement, as `traces` (B, N), accounts for the words of skills.
        """
        logits = self.words(visited.flatten(1)) + self.verbs(traces) + usual.logit(1e-5)
        return functional.binary_cross_entropy_with_logits(logits, shares) * shares.shape[1]
