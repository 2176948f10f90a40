"""Sorting failures into a few kinds, which can be counted."""

from enum import StrEnum

from dataset.tasks.curriculum import Curriculum
from dataset.tasks.judge import UNDISTURBED_M, disturbance, fall, strike
from dataset.tasks.layout import RESTING_M
from dataset.tasks.motion import PARTIES, Motion, Track
from dataset.tasks.sighting import achieved
from dataset.tasks.task import Step


class Cause(StrEnum):
    WRONG_OBJECT = "wrong object"
    WRONG_SKILL = "wrong skill"  # or the wrong speed or side
    DROPPED = "dropped"
    COLLIDED = "collided"
    REFUSED = "refused"
    OUT_OF_TIME = "ran out of time"
    MISSED = "missed"  # it went for the right thing, and not precisely enough


def cause_of(curriculum: Curriculum, step: Step, motion: Motion, timed_out: bool) -> Cause:
    """Why a motion is not a step. `timed_out` is whether the policy never said it was done."""
    track = motion.tracks[step.objects[0]]
    handled = [own for own in motion.tracks if own.moved_m >= UNDISTURBED_M or own.in_hand.any()]
    moved = track.moved_m >= UNDISTURBED_M
    if strike(motion):
        return Cause.COLLIDED
    if handled and not moved and (disturbance(track) or not track.in_hand.any()):
        return Cause.WRONG_OBJECT
    if fall(motion) or _fell_free(track):
        return Cause.DROPPED
    done = list(achieved(curriculum, track)) if moved else []
    alike = [own.objects for own in done if (own.skill, own.variant) == (step.skill, step.variant)]
    if alike and step.objects not in alike:
        return Cause.WRONG_OBJECT
    if disturbance(track):
        return Cause.COLLIDED
    if timed_out and not alike and not (handled and track.still[-1]):
        return Cause.OUT_OF_TIME
    return Cause.WRONG_SKILL if done else Cause.MISSED


def _fell_free(track: Track) -> bool:
    """Whether it was ever in the air, and touched nothing."""
    loose = ~track.motion.contacts[:, len(PARTIES) + track.number].any(1)
    return bool((loose & (track.raised_m > RESTING_M)).any())
