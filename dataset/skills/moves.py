"""The moves that a skill's way is made of, and the usual runs of them."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from dataset.tasks.layout import UP, Thing
from dataset.tasks.solids import Solid

FINGER_M = 0.008  # a fingertip's radius
GAPS_M = {"point": 0.02, "hook": 0.017}  # between the fingertips and an object, before they push it
GRASP_RADIUS_M = 0.033  # of the widest object that the open hand fits round
LOWEST_GRASP_M = 0.024  # any lower, and the fingers would strike the table
DEEPEST_GRASP_M = 0.02  # below an object's top; any deeper, and the palm would strike it
Hand = Literal["point", "hook", "open", "closed"]


@dataclass(frozen=True)
class Move:
    """One straight move of the hand.

    Attributes:
        hand: `point` and `hook` take the fingertips to `to_m`, straight or curled; `open` and
            `closed` take the grasp's centre there.
        to_m: (3,). With None, the hand goes wherever brings the object to `object_m`.
        object_m: (3,): where the object is after this move, if the move takes it anywhere.
        over: Whether it ends high enough to clear everything, whatever height it names.
        twist_rad: The hand's turn about the vertical, away from the one that the arm prefers.
        turn_rad: How far the held object has turned after it, anticlockwise from above.
        width_m: The width of what an open hand must fit round.
    """

    hand: Hand
    to_m: np.ndarray | None = None
    object_m: np.ndarray | None = None
    over: bool = False
    twist_rad: float = 0.0
    turn_rad: float | None = None
    width_m: float = 2 * GRASP_RADIUS_M

    def __post_init__(self) -> None:
        if self.hand not in get_args(Hand):
            raise ValueError(f"a hand is point, hook, open or closed, not {self.hand!r}")
        for name in ("to_m", "object_m"):
            if (given := getattr(self, name)) is not None:
                point_m = np.array(given, float)
                if point_m.shape != (3,) or not np.isfinite(point_m).all():
                    raise ValueError(f"{name} is three finite numbers, not {given!r}")
                object.__setattr__(self, name, point_m)

    @property
    def grasps(self) -> bool:
        return self.hand in ("open", "closed")


def graspable(solid: Solid) -> bool:
    return solid.radius_m <= GRASP_RADIUS_M and solid.size_m[2] >= 0.02 and not solid.hollow


def shove(
    thing: Thing,
    heading: np.ndarray,
    distance_m: float,
    height_m: float | None = None,
    hand: Hand = "point",
) -> list[Move]:
    """Come down behind an object, and push it along a level unit vector (3,).

    Towards the robot or the left the thumb goes first, and a `hook` keeps it off tall objects.
    """
    if height_m is None:
        # As high as a narrow object stays upright and a low one is still met.
        high_m = np.clip(0.35 * thing.solid.size_m[:2].min(), 0.016, 0.02)
        height_m = float(np.clip(thing.top_m / 2, 0.012, high_m))
        if thing.solid.hollow:  # it is widest at its rim, which the knuckles would meet first
            height_m = max(height_m, 0.9 * thing.top_m)
    contact_m = thing.at_height(height_m) - heading * (thing.extent_m(-heading) + FINGER_M)
    return [
        Move(hand, contact_m - GAPS_M[hand] * heading),
        Move(hand, contact_m + distance_m * heading, thing.position_m + distance_m * heading),
    ]


def back_off(moves: list[Move], heading: np.ndarray) -> list[Move]:
    """The moves, and then one that takes the fingertips off what they pushed along a heading."""
    ends_m = [move.to_m for move in moves if move.to_m is not None]
    return [*moves, Move(moves[-1].hand, ends_m[-1] + 0.012 * (UP - heading))]


def grasp(thing: Thing, twist_rad: float = 0.0) -> list[Move]:
    """Come down round an object, and close the hand."""
    centre_m = thing.at_height(max(LOWEST_GRASP_M, thing.top_m - DEEPEST_GRASP_M))
    width_m = 2 * thing.solid.radius_m
    return [
        Move("open", centre_m, twist_rad=twist_rad, width_m=width_m),
        Move("closed", centre_m, twist_rad=twist_rad),
    ]


def carry(thing: Thing, place_m: np.ndarray, seat_m: float = 0.0) -> list[Move]:
    """Grasp an object, carry it to a place (3,), and let go with its foot `seat_m` high."""
    end_m = np.append(place_m[:2], thing.position_m[2] + seat_m + 0.002)
    return [
        *grasp(thing),
        Move("closed", object_m=thing.position_m, over=True),
        Move("closed", object_m=end_m, over=True),
        Move("closed", object_m=end_m),
        let_go(thing),
    ]


def let_go(thing: Thing) -> Move:
    """Open the hand where it is."""
    return Move("open", width_m=2 * thing.solid.radius_m)
