"""Ways to name an object, and which object each names in a scene.

A reference names one object or none. It names none unless a person would agree: the winner must
lead by a margin, both on the table and in the eye's picture.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dataset.tasks.layout import SIDES, UP, Layout, Thing

MARGIN_M = 0.025
MARGIN_IN_VIEW = 0.04  # as a tangent: about six of 160 pixels
BULK_RATIO, LENGTH_RATIO = 1.5, 1.1
POSITIONS = ("leftmost", "rightmost", "nearest", "farthest")
SIZES = ("biggest", "smallest")
Kinds = frozenset[str] | None  # the colours or shapes that a word stands for; None for any


@dataclass(frozen=True)
class Reference:
    colours: Kinds = None
    shapes: Kinds = None
    qualifier: str | None = None  # one of POSITIONS or SIZES, or with an anchor one of SIDES
    anchor: "Reference | None" = None


@dataclass(frozen=True)
class View:
    """The table as the eye sees it."""

    layout: Layout
    eye: np.ndarray  # (4, 4), world from a camera that has x right, y down and z ahead

    def resolve(self, reference: Reference) -> int | None:
        """The place in the layout of the one object that is meant."""
        fitting = self.fitting(reference)
        if reference.qualifier is None:
            return fitting[0] if len(fitting) == 1 else None
        if reference.anchor is None:
            leads = self._leads[reference.qualifier]
            winners = (a for a in fitting if all(a == b or leads[a][b] for b in fitting))
            return next(winners, None) if len(fitting) > 1 else None
        if (anchor := self.resolve(reference.anchor)) is None:
            return None
        clearly, arguably = self._sides[reference.qualifier]
        rivals = [number for number in fitting if arguably[number][anchor]]
        return rivals[0] if len(rivals) == 1 and clearly[rivals[0]][anchor] else None

    def fitting(self, reference: Reference) -> list[int]:
        """The objects that have the reference's colour and shape."""
        colours, shapes = reference.colours, reference.shapes
        return [
            number
            for number, thing in enumerate(self.layout)
            if (colours is None or thing.body.colour in colours)
            and (shapes is None or thing.body.shape in shapes)
        ]

    @cached_property
    def _positions_m(self) -> np.ndarray:
        return np.array([thing.position_m for thing in self.layout])

    @cached_property
    def _leads(self) -> dict[str, list[list[bool]]]:
        """For each qualifier, whether object a is clearly more so than object b."""
        positions_m, solids = self._positions_m, [thing.solid for thing in self.layout]
        right, _, ahead = ((positions_m - self.eye[:3, 3]) @ self.eye[:3, :3]).T
        distances_m = np.linalg.norm((positions_m - self.eye[:3, 3])[:, :2], axis=1)
        bulks = np.log([solid.bulk_m3 for solid in solids])
        lengths = np.log([solid.size_m.max() for solid in solids])
        left = _ahead_by(positions_m[:, 1], MARGIN_M) & _ahead_by(-right / ahead, MARGIN_IN_VIEW)
        far = _ahead_by(positions_m[:, 0], MARGIN_M) & _ahead_by(distances_m, MARGIN_M / 2)
        big = _ahead_by(bulks, np.log(BULK_RATIO)) & _ahead_by(lengths, np.log(LENGTH_RATIO))
        big &= _ahead_by(np.log([self._area_in_view(thing) for thing in self.layout]), 0)
        matrices = left, left.T, far.T, far, big, big.T
        return {name: m.tolist() for name, m in zip((*POSITIONS, *SIZES), matrices, strict=True)}

    def _area_in_view(self, thing: Thing) -> float:
        """The area of the box round it in the picture, in tangents."""
        corners_m = (thing.corners_m - self.eye[:3, 3]) @ self.eye[:3, :3]
        return float(np.ptp(corners_m[:, :2] / corners_m[:, 2:], axis=0).prod())

    @cached_property
    def _sides(self) -> dict[str, tuple[list[list[bool]], list[list[bool]]]]:
        """For each side, whether object a is clearly on that side of b, and whether at all."""
        offsets_m = self._positions_m[:, None] - self._positions_m
        found = {}
        for name, side in SIDES.items():
            along_m, across_m = offsets_m @ side, np.abs(offsets_m @ np.cross(UP, side))
            clearly = (along_m > MARGIN_M) & (along_m > 1.5 * across_m)
            found[name] = clearly.tolist(), (along_m > 0).tolist()
        return found


def references_to(
    view: View, number: int, heads: Sequence[Sequence[Reference]], kinds: Sequence[str]
) -> Iterator[tuple[str, Reference]]:
    """Each reference that singles out an object, with its kind.

    `heads` has for each object the plain references that are true of it, unique or not.
    """
    anchors = [h for other, own in enumerate(heads) for h in own if view.resolve(h) == other]
    for head in heads[number]:
        if view.resolve(head) == number:
            yield "both" if head.colours and head.shapes else "plain", head
            continue
        options: dict[str, list[tuple[str, Reference | None]]] = {
            "position": [(name, None) for name in POSITIONS],
            "size": [(name, None) for name in SIZES],
            "relation": [(side, anchor) for side in SIDES for anchor in anchors],
        }
        for kind in kinds:
            for qualifier, anchor in options.get(kind, ()):
                reference = Reference(head.colours, head.shapes, qualifier, anchor)
                if view.resolve(reference) == number:
                    yield kind, reference


def _ahead_by(values: np.ndarray, margin: float) -> np.ndarray:
    return values[:, None] - values >= margin
