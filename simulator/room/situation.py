"""What the user controls in the room, and the arrangement of things that follows from it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dataset.plumbing.errors import NicoError

# NICO stands on a table, so that its eyes are level with people's faces. The table top is z = 0.
FLOOR_Z_M = -0.65
FAR_WALL_M = 5.0
SIDE_WALL_M = 3.5
MAX_PEOPLE = 8
REACH_M = 0.6  # nobody farther away can touch the head
# The forearms are held out for a load, and the right ankle makes up for a tilt in that leg.
STANDING_RAD = {"l_elbow_y": 1.45, "r_elbow_y": -1.45, "r_ankle_x": 0.0145}

LIMITS = {
    "load_kg": (0, 8),
    "light": (0, 1),
    "people": (0, MAX_PEOPLE),
    "distance_m": (0.45, 3.5),
    "speed_m_s": (0, 3),
    "touch": (-1, 1),
}


class OrderError(NicoError):
    """The room can't be set as asked."""


@dataclass(frozen=True)
class Situation:
    """The state of the room.

    Attributes:
        light: The lamps' share of full power.
        distance_m: From the robot to the nearest person. The others stand behind.
        speed_m_s: How fast people move across the robot's view.
        touch: Where a hand lies on the head, from -1 (rear) to 1 (front), or None.
    """

    load_kg: float = 0.0
    light: float = 1.0
    people: int = 0
    distance_m: float = 2.5
    speed_m_s: float = 0.0
    touch: float | None = None

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise OrderError(f"{name} must lie between {low} and {high}, not {value:g}.")
        if self.touch is not None and (not self.people or self.distance_m > REACH_M):
            raise OrderError(f"a touch needs a person within {REACH_M} m.")

    def __str__(self) -> str:
        parts = [f"load {self.load_kg:g} kg", f"lights {self.light * 100:g}%"]
        if not self.people:
            return ", ".join([*parts, "nobody here"])
        parts.append(f"{self.people} {'person' if self.people == 1 else 'people'}")
        parts += [f"distance {self.distance_m:g} m", f"speed {self.speed_m_s:g} m/s"]
        if self.touch is not None:
            parts.append("a hand on the head")
        return ", ".join(parts)


@dataclass(frozen=True)
class Arrangement:
    """The details that nobody controls. They differ a little at every reading."""

    heads_m: np.ndarray  # (people, 3), the nearest first
    velocities_m_s: np.ndarray  # (people, 3)
    load_y_m: float
    press_n: float

    @classmethod
    def draw(cls, situation: Situation, rng: np.random.Generator) -> Self:
        # The others stand in two staggered rows, where the nearest may hide some of them.
        places = rng.permutation(MAX_PEOPLE)[: situation.people]
        bearings = np.linspace(-0.48, 0.48, MAX_PEOPLE)[places]
        ranges = max(situation.distance_m + 0.4, 1.8) + 0.45 * (places % 2)
        bearings[:1], ranges[:1] = rng.uniform(-0.2, 0.2), situation.distance_m
        heights = FLOOR_Z_M + rng.uniform(1.5, 1.68, len(places))
        heads = np.column_stack([ranges * np.cos(bearings), ranges * np.sin(bearings), heights])
        speeds = situation.speed_m_s * rng.choice([-1, 1], len(places))
        return cls(heads, np.outer(speeds, [0, 1, 0]), rng.uniform(-0.04, 0.04), rng.uniform(2, 5))
