"""What every model offers a robot that has been told something."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dataset.display.pictures import Mark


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


class Refusal(Exception):
    """The model won't act, and says why."""


class Performer(Protocol):
    """A model at one table. It may remember what it did there."""

    def perform(self, sentence: str, sense: Callable[[], Senses]) -> Iterator[Moment]:
        """It ends when the model is done, or with a `Refusal`. `sense` gives the present frame."""
