"""What a skill is. The built-in ones and users' own are subclasses of `Skill`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from traceback import extract_tb
from typing import ClassVar

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.skills.moves import Move
from dataset.tasks.layout import Thing
from dataset.tasks.motion import Track
from dataset.tasks.solids import Solid


@dataclass(frozen=True)
class Cue:
    """What a way is planned from: the step's objects, as they lie when it begins."""

    things: Sequence[Thing]  # one for each role
    variant: str | None
    rng: np.random.Generator  # the only source of chance that a skill may use

    @property
    def object(self) -> Thing:
        return self.things[0]

    @property
    def other(self) -> Thing:
        return self.things[1]


@dataclass(frozen=True)
class Outcome:
    """What a step is judged on: its objects' tracks from its beginning to its end."""

    tracks: Sequence[Track]  # one for each role
    variant: str | None

    @property
    def object(self) -> Track:
        return self.tracks[0]

    @property
    def other(self) -> Track:
        return self.tracks[1]


class Skill:
    """Something that the robot does to an object.

    Attributes:
        name: Its key in scenarios, corpora and reports.
        roles: `("object",)`, or `("object", "other")`. Only the object may be moved.
        phrasings: Sentences with a slot for each role, and `{variant}` if it has variants.
        reserved: Phrasings that only tests use.
        variants: Ways to do it that a sentence tells apart, each with its words.
        paced: Whether it is done, and judged, slow or fast.
        ends_holding: Whether the hand keeps the object, so that no step can follow.
    """

    name: ClassVar[str]
    roles: ClassVar[tuple[str, ...]] = ("object",)
    phrasings: ClassVar[Sequence[str]]
    reserved: ClassVar[Sequence[str]] = ()
    variants: ClassVar[Mapping[str, Sequence[str]]] = {}
    paced: ClassVar[bool] = False
    ends_holding: ClassVar[bool] = False

    def suits(self, solid: Solid) -> bool:
        """Whether it can be done to such an object."""
        return True

    def suits_other(self, solid: Solid, other: Solid) -> bool:
        """Whether such an object can have the second role."""
        return True

    def way(self, cue: Cue) -> Sequence[Move] | None:
        """The hand's moves, or None if the objects lie so that asking for it makes no sense.

        The expert comes down on the first move from above, and leaves upwards after the last.
        """
        raise NotImplementedError(f"{type(self).__name__} has no method `way`")

    def fault(self, seen: Outcome) -> str | None:
        """Why it was not achieved, in words, or None if it was."""
        raise NotImplementedError(f"{type(self).__name__} has no method `fault`")


def way_of(skill: Skill, things: Sequence[Thing], variant: str | None, seed: int) -> list[Move]:
    """A skill's moves, checked. There are none if the objects lie wrong for it."""
    with blaming(f"the way of {skill.name}"):
        moves = list(skill.way(Cue(things, variant, np.random.default_rng(seed))) or ())
        if not all(isinstance(move, Move) for move in moves):
            raise TypeError("it must give a flat list of Move, or None")
        if moves and moves[0].to_m is None:
            raise ValueError("its first move needs a to_m")
    return moves


def fault_of(skill: Skill, seen: Outcome) -> str | None:
    """A skill's verdict, checked: True or False would be read the wrong way round."""
    with blaming(f"the judge of {skill.name}"):
        fault = skill.fault(seen)
        if not (fault is None or (isinstance(fault, str) and fault)):
            raise TypeError(f"`fault` must give a reason in words or None, not {fault!r}")
    return fault


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """An error in a skill's code becomes one message, with its place in the user's file."""
    try:
        yield
    except Exception as error:
        # A user's file is compiled under its bare name, and every other file under a path.
        frames = [
            f for f in extract_tb(error.__traceback__) if re.fullmatch(r"[^/\\<]+", f.filename)
        ]
        place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        raise NicoError(f"{culprit} failed{place}: {type(error).__name__}: {error}") from error
