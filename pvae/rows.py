"""Records whose fields all have a row for each of the same items."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import torch
from torch import Tensor


@dataclass(frozen=True)
class Rows:
    """Every field is a tensor."""

    def __len__(self) -> int:
        return len(self._parts()[0])

    def __getitem__(self, rows: Tensor | slice) -> Self:
        return type(self)(*(part[rows] for part in self._parts()))

    def to(self, device: torch.device) -> Self:
        return type(self)(*(part.to(device) for part in self._parts()))

    @classmethod
    def joined(cls, records: Sequence[Self]) -> Self:
        return cls(*map(torch.cat, zip(*(own._parts() for own in records), strict=True)))

    def _parts(self) -> list[Tensor]:
        return [getattr(self, field.name) for field in fields(self)]
