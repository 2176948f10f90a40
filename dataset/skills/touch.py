"""Touching an object without moving it."""

from dataset.skills.moves import FINGER_M, Move
from dataset.skills.skill import Cue, Outcome, Skill
from dataset.tasks.layout import UP

UNMOVED_M = 0.005


class Touch(Skill):
    name = "touch"
    phrasings = (
        "touch {object}",
        "tap {object}",
        "tap on {object}",
        "give {object} a tap",
        "put your finger on {object}",
        "reach out and touch {object}",
        "touch {object} without moving it",
        "lightly touch {object}",
    )
    reserved = ("lightly tap {object}", "reach out and tap {object}", "give {object} a touch")

    def way(self, cue: Cue) -> list[Move]:
        on_top_m = cue.object.at_height(cue.object.solid.seat_m + FINGER_M)
        return [Move("point", on_top_m + 0.005 * UP), *[Move("point", on_top_m - 0.002 * UP)] * 2]

    def fault(self, seen: Outcome) -> str | None:
        track = seen.object
        if not track.in_hand.any():
            return f"the hand never touched {track.name}"
        if track.moved_m >= UNMOVED_M:
            return f"{track.name} moved {100 * track.moved_m:.1f} cm"
        for other in track.others:
            if other.in_hand.any():
                return f"the hand touched {other.name} too"
        return None
