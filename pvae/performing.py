"""What every model offers a robot that has been told something."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dataset.display.pictures import Mark

SETTLE_FRAMES = 3  # for the arm to come to rest before a look


class Senses(Protocol):
    """One frame's readings. The image costs time, so a model asks for it only when it looks."""

    @property
    def joints_rad(self) -> np.ndarray: ...

    @property
    def image(self) -> np.ndarray: ...


@dataclass(frozen=True)
class Moment:
    """One frame of a performance."""

    command_rad: np.ndarray
    gaze: Sequence[Mark] = ()  # the objects that the model has in mind
    returning: bool = False  # whether it is only going home from the sentence before


@dataclass(frozen=True)
class Witnessed:
    """What a robot has just done, as it sensed it."""

    joints_rad: np.ndarray  # (T, J)
    commands_rad: np.ndarray  # (T, J)
    image: Callable[[int], np.ndarray]  # of a frame


class WayBack:
    """The commands since the hand left home. Retracing them puts down whatever it holds."""

    def __init__(self) -> None:
        self._commands_rad: list[np.ndarray] = []

    def add(self, command_rad: np.ndarray) -> np.ndarray:
        self._commands_rad.append(command_rad)
        return command_rad

    def take(self) -> list[np.ndarray]:
        """The commands that lead home and come to rest there. They are then forgotten."""
        way, self._commands_rad = self._commands_rad, []
        return way[::-1] + way[:1] * SETTLE_FRAMES


class Refusal(Exception):
    """The model won't act, and says why."""


class Performer(Protocol):
    """A model at one table. It may remember what it did there."""

    def perform(self, sentence: str, sense: Callable[[], Senses]) -> Iterator[Moment]:
        """It ends when the model is done, or with a `Refusal`. `sense` gives the present frame."""
