"""Pushing one object up to another."""

import numpy as np

from dataset.skills.faults import left_the_table
from dataset.skills.moves import Move, shove
from dataset.skills.skill import Cue, Outcome, Skill
from dataset.tasks.solids import Solid

NEAR_M, AIM_M = 0.02, 0.005


class PushTo(Skill):
    name = "push-to"
    roles = ("object", "other")
    paced = True
    phrasings = (
        "push {object} to {other}",
        "push {object} up to {other}",
        "push {object} over to {other}",
        "push {object} next to {other}",
        "slide {object} to {other}",
        "slide {object} close to {other}",
        "nudge {object} up to {other}",
        "shove {object} over to {other}",
    )
    reserved = ("slide {object} up to {other}", "nudge {object} next to {other}")

    def suits(self, solid: Solid) -> bool:
        return not solid.tall

    def way(self, cue: Cue) -> list[Move] | None:
        thing, other = cue.object, cue.other
        distance_m = thing.gap_m(other) - AIM_M
        if not 0.045 <= distance_m <= 0.1:
            return None
        heading = (other.position_m - thing.position_m) * [1, 1, 0]
        heading /= np.linalg.norm(heading)
        distance_m += thing.gap_m(other, distance_m * heading) - AIM_M
        # The object may slip or turn on the way, so the expert looks again before the last stretch.
        return [
            *shove(thing, heading, distance_m - 0.008),
            Move("point", object_m=thing.position_m + distance_m * heading),
        ]

    def fault(self, seen: Outcome) -> str | None:
        track, other = seen.object, seen.other
        if fault := left_the_table(track):
            return fault
        if (gap_m := track.end.gap_m(other.end)) > NEAR_M:
            return f"{track.name} ended {100 * gap_m:.1f} cm from {other.name}, not within 2"
        if track.start.gap_m(other.end) - gap_m < NEAR_M / 2:
            return f"{track.name} came no closer to {other.name}"
        return None
