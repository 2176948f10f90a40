"""Knocking a tall object over."""

import numpy as np

from dataset.skills.faults import not_at_rest, was_lifted, went_too_far
from dataset.skills.moves import FINGER_M, Move, shove
from dataset.skills.skill import Cue, Outcome, Skill
from dataset.tasks.layout import AWAY
from dataset.tasks.solids import Solid

LYING_RAD = np.radians(70)
HIGHEST_M = 0.02


class Topple(Skill):
    name = "topple"
    phrasings = (
        "topple {object}",
        "knock over {object}",
        "knock {object} over",
        "knock down {object}",
        "tip {object} over",
        "push {object} over",
        "make {object} fall over",
        "tip {object} onto its side",
    )
    reserved = ("tip over {object}", "knock {object} down", "knock {object} onto its side")

    def suits(self, solid: Solid) -> bool:
        return solid.tall

    def way(self, cue: Cue) -> list[Move]:
        thing, height_m = cue.object, cue.object.top_m
        behind, _ = shove(thing, AWAY, 0, height_m=0.85 * height_m)
        # The fingers rise as its near side does. Held down by them, it would slide along upright.
        through_m = (
            thing.at_height(1.05 * height_m) + (0.6 * height_m - thing.extent_m(-AWAY)) * AWAY
        )
        fallen_m = thing.at_height(thing.solid.radius_m) + height_m * AWAY
        return [behind, Move("point", through_m - FINGER_M * AWAY, fallen_m)]

    def fault(self, seen: Outcome) -> str | None:
        track = seen.object
        if not track.start.solid.tall or not track.start.upright:
            return f"{track.name} was not standing tall"
        if abs(track.end.rotation[2, 2]) > np.cos(LYING_RAD) or not track.on_table[-1]:
            return f"{track.name} does not lie on its side"
        if track.raised_m.max() > HIGHEST_M:
            return was_lifted(track)
        return went_too_far(track) or not_at_rest(track)
