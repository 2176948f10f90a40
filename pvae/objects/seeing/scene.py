"""The objects that the model has found in some pictures."""

from dataclasses import dataclass

import torch
from torch import Tensor

from dataset.display.pictures import Mark
from pvae.rows import Rows


@dataclass(frozen=True)
class Scenes(Rows):
    """N pictures with room for M objects each."""

    present: Tensor  # (N, M) bool
    pixels: Tensor  # (N, M, 2), whole
    places: Tensor  # (N, M, 2) on the table, in the networks' units
    looks: Tensor  # (N, M, F)

    def trimmed(self) -> "Scenes":
        """Without the room that none of them needs. Their objects come first."""
        count = max(int(self.present.sum(1).max()), 2)
        return Scenes(*(part[:, :count] for part in self._parts()))

    def distances(self, places: Tensor) -> Tensor:
        """(N, M): how far each object is from a place (N, 2); infinite where there is none."""
        distances = (self.places - places[:, None]).norm(dim=2)
        return distances.masked_fill(~self.present, torch.inf)


def pick(values: Tensor, objects: Tensor) -> Tensor:
    """Of values (N, M, ...), those of one object (N,) in each scene."""
    return values[torch.arange(len(objects), device=objects.device), objects]


def marks(scene: Scenes, objects: Tensor, size: tuple[int, int]) -> list[Mark]:
    """One scene's objects, with the roles of a step's (2,), in a picture of a height and width."""
    roles = {number: role for role, number in enumerate(objects.tolist())}
    return [
        Mark((x + 0.5) / size[1], (y + 0.5) / size[0], roles.get(number))
        for number, (x, y) in enumerate(scene.pixels[scene.present].tolist())
    ]
