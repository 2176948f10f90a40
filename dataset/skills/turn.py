"""Turning an object where it stands. Left is anticlockwise, as seen from above."""

from typing import ClassVar

import numpy as np

from dataset.skills.faults import not_at_rest
from dataset.skills.moves import Move, grasp, graspable, let_go
from dataset.skills.skill import Cue, Outcome, Skill
from dataset.tasks.layout import UP
from dataset.tasks.solids import Solid

LEAST_RAD, AIM_RAD = np.radians(30), np.radians(48)
EASY_RAD, TWIST_RAD = np.radians([-4, 15])  # the hand stays level this far from its easiest twist
NEAR_M = 0.025


class Turn(Skill):
    sense: ClassVar[int]

    def suits(self, solid: Solid) -> bool:
        return graspable(solid) and not solid.round and not solid.tall

    def way(self, cue: Cue) -> list[Move]:
        """The hand tilts if it twists far, so it takes two goes."""
        thing, moves = cue.object, []
        for share in (0.5, 1):
            moves += [
                *grasp(thing, twist_rad=EASY_RAD - self.sense * TWIST_RAD),
                Move(
                    "closed",
                    object_m=thing.position_m + 0.007 * UP,
                    turn_rad=share * self.sense * AIM_RAD,
                ),
                let_go(thing),
            ]
        return moves

    def fault(self, seen: Outcome) -> str | None:
        track = seen.object
        if (turned_rad := self.sense * track.turned_rad) < LEAST_RAD:
            return f"{track.name} turned {np.degrees(turned_rad):.0f}° that way, not 30 or more"
        if track.strayed_m > NEAR_M:
            return f"{track.name} moved {100 * track.strayed_m:.1f} cm from its place"
        if not track.end.standing:
            return f"{track.name} no longer stands on the table"
        return not_at_rest(track)


class TurnLeft(Turn):
    name, sense = "turn-left", 1
    phrasings = (
        "turn {object} left",
        "turn {object} to the left",
        "rotate {object} to the left",
        "rotate {object} anticlockwise",
        "turn {object} counterclockwise",
        "twist {object} left",
        "spin {object} counterclockwise",
        "give {object} a turn to the left",
    )
    reserved = ("twist {object} anticlockwise", "rotate {object} left", "spin {object} to the left")


class TurnRight(Turn):
    name, sense = "turn-right", -1
    phrasings = (
        "turn {object} right",
        "turn {object} to the right",
        "rotate {object} to the right",
        "rotate {object} clockwise",
        "turn {object} clockwise",
        "twist {object} right",
        "spin {object} clockwise",
        "give {object} a turn to the right",
    )
    reserved = ("twist {object} clockwise", "rotate {object} right", "spin {object} to the right")
