"""Moving an object over the table with the fingertips, in one of four directions."""

from typing import ClassVar

import numpy as np

from dataset.skills.faults import left_the_table, went_too_far
from dataset.skills.moves import FINGER_M, Hand, Move, back_off, shove
from dataset.skills.skill import Cue, Outcome, Skill
from dataset.tasks.layout import AWAY, LEFT, UP

LEAST_M = 0.03
DISTANCE_M = (0.05, 0.065)


class Sliding(Skill):
    heading: ClassVar[np.ndarray]
    direction: ClassVar[str]
    hand: ClassVar[Hand] = "point"
    paced = True

    def way(self, cue: Cue) -> list[Move]:
        moves = shove(cue.object, self.heading, cue.rng.uniform(*DISTANCE_M), hand=self.hand)
        return back_off(moves, self.heading)

    def fault(self, seen: Outcome) -> str | None:
        track = seen.object
        along_m = track.travel_m @ self.heading
        across_m = np.abs(track.travel_m @ np.cross(UP, self.heading))
        if fault := left_the_table(track) or went_too_far(track):
            return fault
        if along_m[-1] <= 0 or np.hypot(along_m[-1], across_m[-1]) < LEAST_M:
            return f"{track.name} moved {100 * along_m[-1]:z.1f} cm {self.direction}, not 3 or more"
        if along_m[-1] < max(2 * across_m[-1], across_m.max()):
            return f"{track.name} veered {100 * across_m.max():.1f} cm off its course"
        if along_m.min() < -LEAST_M:
            return f"{track.name} first moved the other way"
        return None


class Push(Sliding):
    name, heading, direction = "push", AWAY, "away"
    phrasings = (
        "push {object}",
        "push {object} away",
        "push {object} away from you",
        "push {object} forward",
        "move {object} away from you",
        "slide {object} away",
        "nudge {object} forward",
        "shove {object} away",
        "give {object} a push",
    )
    reserved = ("nudge {object} away from you", "shove {object} forward", "push away {object}")


class Pull(Sliding):
    name, heading, direction = "pull", -AWAY, "closer"
    hand = "hook"
    phrasings = (
        "pull {object}",
        "pull {object} closer",
        "pull {object} towards you",
        "drag {object} closer",
        "draw {object} towards you",
        "move {object} closer to you",
        "slide {object} towards you",
        "bring {object} closer",
        "give {object} a pull",
    )
    reserved = (
        "drag {object} towards you",
        "bring {object} closer to you",
        "slide {object} closer",
    )

    def way(self, cue: Cue) -> list[Move]:
        """A bowl's far side may be out of reach, so the fingers hook into it."""
        bowl = cue.object
        if not bowl.solid.hollow:
            return super().way(cue)
        inside_m, shift_m = bowl.at_height(0.018), self.heading * cue.rng.uniform(0.043, 0.048)
        wall_m = inside_m + self.heading * (0.8 * bowl.solid.radius_m - FINGER_M)
        moves = [
            Move("point", inside_m),
            Move("point", wall_m + shift_m, bowl.position_m + shift_m),
        ]
        return back_off(moves, self.heading)


def _sideways(side: str, *phrasings: str) -> tuple[str, ...]:
    return tuple(phrasing.replace("SIDE", side) for phrasing in phrasings)


PHRASINGS = (
    "slide {object} SIDE",
    "slide {object} to the SIDE",
    "push {object} to the SIDE",
    "push {object} SIDE",
    "move {object} to the SIDE",
    "move {object} over to the SIDE",
    "shift {object} SIDE",
    "nudge {object} to your SIDE",
    "sweep {object} to the SIDE",
)
RESERVED = ("shift {object} to your SIDE", "nudge {object} SIDE", "slide {object} over to the SIDE")


class SlideLeft(Sliding):
    name, heading, direction = "slide-left", LEFT, "to the left"
    hand = "hook"
    phrasings, reserved = _sideways("left", *PHRASINGS), _sideways("left", *RESERVED)


class SlideRight(Sliding):
    name, heading, direction = "slide-right", -LEFT, "to the right"
    phrasings, reserved = _sideways("right", *PHRASINGS), _sideways("right", *RESERVED)
