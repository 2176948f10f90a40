"""Tasks, and the state that an episode starts from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.tasks.layout import Body, Thing, lay_out
from dataset.tasks.sections import choices

FOLDS = 4
ALWAYS_TRAINED = -1  # the fold of an episode that no fold tests
MAX_EPISODES = 500_000


@dataclass(frozen=True)
class Step:
    """One thing to do."""

    skill: str
    objects: tuple[int, ...]  # for each role, a place in the start's order from left to right
    speed: str | None = None  # None where any speed will do
    variant: str | None = None

    def in_words(self, bodies: Sequence[Body]) -> str:
        """As a label, not as a sentence: "put-beside red cube, left, blue bowl, fast"."""
        first, *others = (bodies[number].name for number in self.objects)
        return ", ".join(filter(None, [f"{self.skill} {first}", self.variant, *others, self.speed]))


Task = tuple[Step, ...]


@dataclass(frozen=True)
class Start:
    """Everything about an episode that is drawn before the robot moves."""

    bodies: tuple[Body, ...]  # left to right
    poses: np.ndarray  # (K, 7)
    joints_rad: np.ndarray  # an angle for each action
    towards_sun: tuple[float, ...]
    sun: float  # the radiance that it gives a white face turned to it
    sky: float
    table_srgb: tuple[float, ...]
    camera_shift_m: np.ndarray  # (3,) in each camera's own frame
    camera_turn_rad: np.ndarray  # (3,) about its own axes
    noise_seed: int

    @property
    def layout(self) -> list[Thing]:
        return lay_out(self.bodies, self.poses)

    @property
    def positions_m(self) -> np.ndarray:
        """(K, 2)."""
        return self.poses[:, :2]


def require_fold(fold: int, folds: Sequence[int]) -> None:
    if fold not in folds:
        raise NicoError(f"there is no fold {fold}; choose from {choices(folds)}.")
