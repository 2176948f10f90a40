"""Seeing the hand, to learn how far the eye is from where it is meant to be.

The joints say where the hand should appear. The eye's errors average out over a corpus, so a
network that learns that pixel from the picture learns where the hand does appear.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pvae.objects.seeing.looks import PatchEncoder
from pvae.objects.seeing.outlines import SIDE
from pvae.objects.seeing.pictures import (
    inside,
    levelled,
    patches,
    recoloured,
    relit,
    spread,
    windows,
)

MARGIN = 6  # that training shifts a patch by
EDGE = 4  # pixels from the picture's edge, within which the hand doesn't count as in view
OWN_ERROR = 0.9  # pixels; errors of the eye that are no larger than this can't be seen


class Spotter(nn.Module):
    trust: Tensor  # 1, or 0 if the eye was steady in training

    def __init__(self) -> None:
        super().__init__()
        self.encoder = PatchEncoder(2, width=8)
        self.register_buffer("trust", torch.zeros(()))

    def loss(self, stored: Tensor, remainders: Tensor, *, generator: torch.Generator) -> Tensor:
        """For what `hand_patches` gives."""
        shifts = (MARGIN * spread((len(stored), 2), generator)).round().long().to(stored.device)
        rows = torch.arange(len(stored), device=stored.device)
        seen = relit(
            recoloured(levelled(windows(stored, rows, MARGIN + shifts, SIDE)), generator),
            generator,
            tint=0.1,
        )
        return functional.smooth_l1_loss(self._hand(seen), remainders - shifts, beta=4)

    @torch.no_grad()
    def errors(self, stored: Tensor, remainders: Tensor) -> Tensor:
        """(N, 2): how many pixels from its expected place the hand appears."""
        return self._hand(levelled(stored[..., MARGIN:-MARGIN, MARGIN:-MARGIN])) - remainders

    def believed(self, errors: Tensor) -> Tensor:
        """(2,): the eye's error, from those (N, 2) of some looks.

        An eye that was steady in training is taken to be so still, unless the looks agree that it
        is further off than they can err.
        """
        mean = errors.mean(0)
        plain = len(errors) > 1 and mean.norm() > OWN_ERROR * (1 + 1 / len(errors))
        return mean if self.trust or plain else torch.zeros(2)

    def fit_trust(self, errors: Tensor) -> None:
        """From each training step's mean error (N, 2)."""
        usual = errors.square().sum(1).median() if len(errors) else torch.zeros(())
        self.trust.fill_(float(usual > 2 * OWN_ERROR**2))

    def _hand(self, seen: Tensor) -> Tensor:
        return 4 * self.encoder(seen, seen.new_zeros(len(seen), 2))


def hand_patches(pictures: Tensor, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """A patch at the hand's expected pixel (N, 2) in each picture, how far that is from the
    patch's middle, and whether it is in view."""
    whole = inside(pixels, pictures)
    in_view = (inside(pixels - EDGE, pictures) - inside(pixels + EDGE, pictures) == -2 * EDGE).all(
        1
    )
    stored = patches(pictures, torch.arange(len(pictures)), whole, SIDE + 2 * MARGIN)
    return stored, (pixels - whole).float(), in_view
