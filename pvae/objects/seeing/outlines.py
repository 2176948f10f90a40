"""A patch around an object, taken apart into its colours and a picture that has none.

A form then looks much the same in any colour, light and table, and is learnt from fewer examples.
It also can't be told by its colour, so a pairing that training never showed is no harder.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from pvae.objects.seeing.pictures import levelled, patches, spread, windows

SIDE = 40  # of the outline that a network takes
MARGIN = 4  # kept around it, for training to shift it by
STORED = SIDE + 2 * MARGIN
COLOURS = 12
BARE = 0.025  # the distance from the table's colour, within which there is nothing
WIDEST, BROAD = 28, 18  # pixels between two peaks of one object, and across the stretch between
OTHER_HUE = 0.1


class Outlines(NamedTuple):
    # (P, 3, 48, 48) uint8: how like the object's hue, how bright beside it, how unlike the table's
    forms: Tensor
    colours: Tensor  # (P, 12): the object's middle, its mean, its lit side, and the table

    def centred(self) -> Tensor:
        """(P, 3, 40, 40), levelled."""
        return levelled(self.forms[..., MARGIN:-MARGIN, MARGIN:-MARGIN])

    def shifted(self, rows: Tensor, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        """Some of the forms, levelled and off their middles, and how far off (N, 2) in pixels."""
        shifts = (spread((2, len(rows), 2), generator).sum(0) * MARGIN / 2).round().long()
        return levelled(windows(self.forms, rows, MARGIN + shifts, SIDE)), shifts


def outline(pictures: Tensor, rows: Tensor, pixels: Tensor) -> Outlines:
    """The objects at whole pixels (P, 2) of the pictures `rows` (P,)."""
    own = as_colours(patches(pictures, rows, pixels, STORED))
    table = _table(pictures)[rows]
    distances = (torch.arange(STORED) - STORED // 2).square()
    distances = (distances + distances[:, None]).flatten()
    brightness, off_table = length(own), hue_distance(own, table)

    stands_out = off_table + 0.1 * length(own - table) + 1e-3
    middle = _mean(own, stands_out * (-distances / 12).exp())
    alike, tolerance = hue_likeness(own, middle, table), _tolerance(middle, table)
    weights = (alike + 1e-4) * stands_out * (-distances / 80).exp()
    mean = _mean(own, weights)
    shading = 0.5 + 0.5 * (2 * (brightness / mean.norm(dim=2)).log()).tanh()
    forms = torch.stack([alike, shading, (off_table / (3 * tolerance)).tanh()], 2)
    colours = torch.cat([middle, mean, _mean(own, weights * brightness**6), table], 2)[:, 0]
    return Outlines((255 * forms).byte().unflatten(1, (STORED, STORED)).movedim(3, 1), colours)


def stand_out(pictures: Tensor, pixels: Tensor) -> Tensor:
    """(N, M): whether anything but bare table is at each of some pixels (N, M, 2)."""
    rows = torch.arange(len(pictures)).repeat_interleave(pixels.shape[1])
    around = as_colours(patches(pictures, rows, pixels.flatten(0, 1), 10))
    return ((around - _table(pictures)[rows]).norm(dim=2).mean(1) > BARE).view(pixels.shape[:2])


def unsplit(pictures: Tensor, pixels: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
    """Peaks (N, M, 2) and their shares (N, M), with any two that lie in one wide object joined.

    Two objects of one colour may touch in the picture too, but not over so broad a stretch.
    """
    found = shares > 0
    pairs = (found[:, :, None] & found[:, None] & (torch.cdist(pixels, pixels) < WIDEST)).triu(1)
    rows, first, second = pairs.nonzero().T
    middles = (pixels[rows, first] + pixels[rows, second]) / 2
    between, table = as_colours(patches(pictures, rows, middles, BROAD)), _table(pictures)[rows]
    own = between.mean(1, keepdim=True)
    whole = hue_likeness(between, own, table).amin(1) > 0.5
    one = whole & (hue_distance(own, table)[:, 0] > OTHER_HUE)
    pixels, shares = pixels.clone(), shares.clone()
    pixels[rows[one], first[one]], shares[rows[one], second[one]] = middles[one], 0
    return pixels, shares


def _table(pictures: Tensor) -> Tensor:
    """(N, 1, 3): the colour of most of each picture."""
    return as_colours(pictures[..., ::4, ::4]).median(1, keepdim=True).values


def as_colours(pictures: Tensor) -> Tensor:
    """Pictures (N, 3, h, w) uint8 as colours (N, pixels, 3). Black counts as a dark grey."""
    return (pictures.float().flatten(2).mT + 8) / 255


def hue_likeness(colours: Tensor, own: Tensor, table: Tensor) -> Tensor:
    """(P, pixels) from 0 to 1: how like an object's colour (P, 1, 3) each is, shading aside."""
    return 1 / (1 + (hue_distance(colours, own) / _tolerance(own, table)) ** 4)


def _tolerance(own: Tensor, table: Tensor) -> Tensor:
    return (0.4 * hue_distance(own, table)).clamp(0.03, 0.15)


def hue_distance(first: Tensor, second: Tensor) -> Tensor:
    return length(first / length(first)[..., None] - second / length(second)[..., None])


def length(colours: Tensor) -> Tensor:
    """Of colours (..., 3). PyTorch's own norm is many times slower over so short an axis."""
    return (colours.square() @ colours.new_ones(3)).sqrt()


def _mean(colours: Tensor, weights: Tensor) -> Tensor:
    """(P, 1, 3), of colours (P, pixels, 3) with weights (P, pixels)."""
    return (weights / weights.sum(1, keepdim=True))[:, None] @ colours
