"""Carrying an object onto another, into a bowl, or to one side of another."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from dataset.skills.faults import not_at_rest, not_carried
from dataset.skills.moves import Move, carry, graspable
from dataset.skills.skill import Cue, Outcome, Skill
from dataset.tasks.layout import RESTING_M, SIDES, UP, Thing
from dataset.tasks.solids import Solid

BESIDE_M = 0.07  # the widest gap


class Put(Skill):
    roles = ("object", "other")
    paced = True

    def suits(self, solid: Solid) -> bool:
        return graspable(solid)

    def way(self, cue: Cue) -> list[Move] | None:
        return carry(cue.object, cue.other.position_m, cue.other.solid.seat_m)


class PutOn(Put):
    name = "put-on"
    phrasings = (
        "put {object} on {other}",
        "put {object} on top of {other}",
        "place {object} on {other}",
        "place {object} on top of {other}",
        "stack {object} on {other}",
        "set {object} down on {other}",
        "move {object} onto {other}",
        "pick up {object} and put it on {other}",
    )
    reserved = ("stack {object} on top of {other}", "set {object} onto {other}")

    def suits_other(self, solid: Solid, other: Solid) -> bool:
        """The other is low and flat, and not much the narrower."""
        flat = other.kind in ("cube", "cylinder", "prism") and not other.tall
        return flat and other.size_m[:2].min() >= 0.8 * solid.size_m[:2].min()

    def fault(self, seen: Outcome) -> str | None:
        track, other = seen.object, seen.other
        if not track.touching(other)[-1] or track.end.bottom_m < other.end.top_m - RESTING_M:
            return f"{track.name} does not rest on {other.name}"
        return not_carried(track) or not_at_rest(track)


class PutIn(Put):
    name = "put-in"
    phrasings = (
        "put {object} in {other}",
        "put {object} into {other}",
        "put {object} inside {other}",
        "place {object} in {other}",
        "drop {object} into {other}",
        "set {object} down in {other}",
        "move {object} into {other}",
        "pick up {object} and put it in {other}",
    )
    reserved = ("place {object} inside {other}", "drop {object} in {other}")

    def suits_other(self, solid: Solid, other: Solid) -> bool:
        return other.hollow and solid.radius_m < 0.7 * other.radius_m

    def way(self, cue: Cue) -> list[Move]:
        """The hand would strike the rim as it opens, so it lets go at about that height."""
        return carry(cue.object, cue.other.position_m, 0.9 * cue.other.top_m)

    def fault(self, seen: Outcome) -> str | None:
        track, bowl = seen.object, seen.other
        off_centre_m = np.linalg.norm((track.end.position_m - bowl.end.position_m)[:2])
        inside = off_centre_m < bowl.end.solid.radius_m and track.end.bottom_m < bowl.end.top_m
        if not (bowl.end.solid.hollow and inside and track.touching(bowl)[-1]):
            return f"{track.name} does not rest in {bowl.name}"
        return not_carried(track) or not_at_rest(track)


class PutBeside(Put):
    name = "put-beside"
    variants: ClassVar[Mapping[str, Sequence[str]]] = {
        "left": ("to the left of", "left of", "on the left of"),
        "right": ("to the right of", "right of", "on the right of"),
        "front": ("in front of", "on the near side of"),
        "behind": ("behind", "on the far side of"),
    }
    phrasings = (
        "put {object} {variant} {other}",
        "place {object} {variant} {other}",
        "set {object} down {variant} {other}",
        "put {object} down {variant} {other}",
        "put {object} just {variant} {other}",
        "pick up {object} and put it {variant} {other}",
    )
    reserved = ("set {object} {variant} {other}", "pick {object} up and place it {variant} {other}")

    def way(self, cue: Cue) -> list[Move] | None:
        thing, other, side = cue.object, cue.other, SIDES[str(cue.variant)]
        place_m = other.position_m + side * (other.extent_m(side) + thing.solid.radius_m + 0.03)
        near = np.linalg.norm((place_m - thing.position_m)[:2]) < 0.05
        return None if near or _beside(thing, other, side) else carry(thing, place_m)

    def fault(self, seen: Outcome) -> str | None:
        track, other, variant = seen.object, seen.other, str(seen.variant)
        if fault := not_carried(track):
            return fault
        if not track.end.standing:
            return f"{track.name} does not stand on the table"
        if not _beside(track.end, other.end, SIDES[variant]):
            return f"{track.name} is not close {self.variants[variant][0]} {other.name}"
        return not_at_rest(track)


def _beside(thing: Thing, other: Thing, side: np.ndarray) -> bool:
    offset_m = thing.position_m - other.position_m
    on_that_side = offset_m @ side > 1.5 * abs(offset_m @ np.cross(UP, side))
    return bool(on_that_side and thing.gap_m(other) <= BESIDE_M)
