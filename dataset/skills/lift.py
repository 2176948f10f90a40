"""Picking an object up, and holding it."""

from dataset.skills.moves import Move, grasp, graspable
from dataset.skills.skill import Cue, Outcome, Skill
from dataset.tasks.layout import UP
from dataset.tasks.solids import Solid

LEAST_M = 0.04
HELD_FRAMES = 5  # so that a toss is no lift


class Lift(Skill):
    name = "lift"
    paced = True
    ends_holding = True
    phrasings = (
        "lift {object}",
        "lift up {object}",
        "pick up {object}",
        "pick {object} up",
        "raise {object}",
        "hold up {object}",
        "grab {object} and lift it",
        "take {object} off the table",
        "grasp {object} and raise it",
    )
    reserved = ("lift {object} off the table", "hold {object} up", "grab {object} and pick it up")

    def suits(self, solid: Solid) -> bool:
        return graspable(solid)

    def way(self, cue: Cue) -> list[Move]:
        held_m = cue.object.position_m + cue.rng.uniform(0.06, 0.07) * UP
        return [*grasp(cue.object), Move("closed", object_m=held_m)]

    def fault(self, seen: Outcome) -> str | None:
        track = seen.object
        if track.end.bottom_m < LEAST_M:
            if track.raised_m.max() >= LEAST_M:
                return f"{track.name} was dropped or put down again"
            return f"{track.name} ended {100 * track.end.bottom_m:.1f} cm up, not 4 or more"
        if not track.in_hand[-HELD_FRAMES:].all():
            return f"the hand does not hold {track.name}"
        for other in track.others:
            if track.touching(other)[-1]:
                return f"{track.name} rests on {other.name}"
        return None
