"""Noticing that an object has moved, while the arm hides part of it."""

import torch
from torch import Tensor
from torch.nn import functional

from pvae.objects.seeing.outlines import STORED, as_colours, hue_distance, hue_likeness, length
from pvae.objects.seeing.pictures import patches

SLACK = 2  # pixels that an outline may stray
ENOUGH = 10  # pixels that show it somewhere new
GREY = 0.16  # the distance from grey, within which a hue can't be told from the arm's
TABLE_LIKE = 0.25  # the distance between hues, within which shade can look like an object
ARM_REACH = 45  # pixels from the hand, within which the arm may be in an object's patch


class Vigil:
    """It looks for an object's hue where there was none. The arm can only take hue away."""

    def __init__(self, picture: Tensor, pixels: Tensor, colours: Tensor) -> None:
        """For objects at pixels (P, 2) of a picture (1, 3, h, w), with their outlines' colours."""
        self._pixels, self._colours = pixels, colours
        was = hue_likeness(self._around(picture), colours[:, None, :3], colours[:, None, -3:]) > 0.2
        was = was.unflatten(1, (STORED, STORED)).float()
        self._was = functional.max_pool2d(was, 2 * SLACK + 1, 1, SLACK).flatten(1) > 0
        self._grey = (functional.normalize(colours[:, :3]) - 3**-0.5).norm(dim=1) < GREY

    def sees_a_move(self, picture: Tensor, hand_pixel: Tensor) -> bool:
        own = self._around(picture)
        middle, table = self._colours[:, None, :3], self._colours[:, None, -3:]
        # Shade deepens the table's own hue, so an object of nearly that hue counts only where lit.
        shade = (hue_distance(middle, table) < TABLE_LIKE) & (length(own) < length(table))
        new = ((hue_likeness(own, middle, table) > 0.7) & ~shade & ~self._was).sum(1)
        confusable = self._grey & ((self._pixels - hand_pixel).norm(dim=1) < ARM_REACH)
        return bool(((new >= ENOUGH) & ~confusable).any())

    def _around(self, picture: Tensor) -> Tensor:
        """The colours (P, pixels, 3) of a patch at each object."""
        rows = torch.zeros(len(self._pixels), dtype=torch.long)
        return as_colours(patches(picture, rows, self._pixels, STORED))
