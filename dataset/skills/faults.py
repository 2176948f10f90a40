"""Checks that several skills share. Each gives a fault in words, or None."""

import numpy as np

from dataset.tasks.motion import Track

RAISED_M, CARRIED_M, FURTHEST_M = 0.01, 0.02, 0.15


def left_the_table(track: Track) -> str | None:
    """An object that is pushed stays upright and on the table throughout."""
    if track.tipped:
        return f"{track.name} tipped over"
    return was_lifted(track) if track.lifted else None


def was_lifted(track: Track) -> str:
    return f"{track.name} was lifted {100 * track.raised_m.max():.1f} cm off the table"


def went_too_far(track: Track) -> str | None:
    if track.strayed_m > FURTHEST_M:
        return f"{track.name} moved {100 * track.strayed_m:.0f} cm, which is over 15"
    return None


def not_carried(track: Track) -> str | None:
    """The hand held it in the air, and it ended somewhere else."""
    if not (track.in_hand & (track.raised_m > RAISED_M)).any():
        return f"{track.name} was never carried"
    if np.linalg.norm(track.travel_m[-1]) < CARRIED_M:
        return f"{track.name} was put back where it was"
    return None


def not_at_rest(track: Track) -> str | None:
    """At the end the hand has let go, and the object lies still."""
    if track.in_hand[-1]:
        return f"the hand has not let go of {track.name}"
    if not track.still[-1]:
        return f"{track.name} has not come to rest"
    return None
