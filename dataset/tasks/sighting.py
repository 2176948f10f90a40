"""Naming what happened, without knowing what was asked."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from dataset.skills.skill import Outcome, fault_of
from dataset.tasks.curriculum import Curriculum
from dataset.tasks.judge import UNDISTURBED_M, disturbance, speed_of
from dataset.tasks.motion import Motion, Track
from dataset.tasks.task import Step


@dataclass(frozen=True)
class Sighting:
    """The object that moved most, and what was done to it. None is nothing that has a name."""

    verb: str | None = None
    object: str | None = None
    speed: str | None = None
    speed_m_s: float = 0.0
    distance_m: float = 0.0
    others_disturbed: bool = False

    def __str__(self) -> str:
        if self.object is None:
            return "nothing was moved or touched"
        done = f"{self.verb} {self.object}" if self.verb else f"{self.object} was moved"
        if self.distance_m < UNDISTURBED_M:
            return done
        pace = f" {self.speed}" if self.verb and self.speed else ""
        return f"{done}{pace} ({100 * self.distance_m:.1f} cm at {100 * self.speed_m_s:.1f} cm/s)"


def sight(curriculum: Curriculum, motion: Motion, likeliest: str | None = None) -> Sighting:
    """Where several skills were truly done, `likeliest` is named if it is among them."""
    track = max(motion.tracks, key=lambda t: (max(t.moved_m, UNDISTURBED_M), t.in_hand.any()))
    if track.moved_m < UNDISTURBED_M and not track.in_hand.any():
        return Sighting()
    steps = sorted(achieved(curriculum, track), key=lambda step: step.skill != likeliest)
    named = [(step, verb) for step in steps if (verb := curriculum.verb(step, len(motion.bodies)))]
    paced = not named or curriculum.skills[named[0][0].skill].paced
    return Sighting(
        verb=named[0][1] if named else None,
        object=track.name,
        speed=speed_of(track) if paced else None,
        speed_m_s=track.speed_m_s,
        distance_m=float(np.linalg.norm(track.travel_m[-1])),
        others_disturbed=disturbance(track) is not None,
    )


def achieved(curriculum: Curriculum, track: Track) -> Iterator[Step]:
    """Each step on an object that its skill's own judge credits."""
    for name, skill in curriculum.skills.items():
        casts = [(track, other) for other in track.others] if len(skill.roles) > 1 else [(track,)]
        for tracks, variant in product(casts, skill.variants or [None]):
            if fault_of(skill, Outcome(tracks, variant)) is None:
                yield Step(name, tuple(own.number for own in tracks), variant=variant)
