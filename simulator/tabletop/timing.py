"""When the hand is how far along each of a run of straight moves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dataset.tasks.motion import FPS

FREE_M_S, FREE_RAD_S = 0.55, 2.4  # mean speeds of a move that takes no object along
SHORTEST_S, RAMP_S, OVERLAP_S = 0.24, 0.08, 0.08


@dataclass(frozen=True)
class Stretch:
    length_m: float
    turn_rad: float  # of the joint that turns most
    speed_m_s: float | None  # a steady speed; with None, it eases in and out


def progress(
    stretches: Sequence[Stretch], rng: np.random.Generator, frames: int | None = None
) -> np.ndarray:
    """(T, stretches): the share of each that is done at the end of each frame.

    With `frames`, the stretches that have no speed of their own take up the time that is left.
    """
    steady = np.array([stretch.speed_m_s is not None for stretch in stretches])
    seconds = np.array([_seconds(stretch) for stretch in stretches])
    seconds *= rng.uniform(0.96, 1.04, len(stretches))
    # A corner is rounded where the hand moves before it and after it, and both times alike.
    moving = np.array([stretch.length_m > 0.01 for stretch in stretches])
    overlaps = OVERLAP_S * (moving[1:] & moving[:-1] & (steady[1:] == steady[:-1]))
    if frames is not None:
        scale = (frames / FPS - seconds[steady].sum()) / (seconds[~steady].sum() - overlaps.sum())
        seconds[~steady] *= scale
        overlaps *= scale
    begins = np.append(0, np.cumsum(seconds[:-1] - overlaps))
    count = frames or int(np.ceil((begins[-1] + seconds[-1]) * FPS))
    time = ((np.arange(1, count + 1)[:, None] / FPS - begins) / seconds).clip(0, 1)
    return np.where(steady, _cruise(time, (RAMP_S / seconds).clip(0, 0.5)), _ease(time))


def _seconds(stretch: Stretch) -> float:
    turning_s = 0.1 + stretch.turn_rad / FREE_RAD_S
    if stretch.speed_m_s is not None:
        return max(RAMP_S + stretch.length_m / stretch.speed_m_s, turning_s)
    return max(SHORTEST_S + stretch.length_m / FREE_M_S, turning_s)


def _ease(time: np.ndarray) -> np.ndarray:
    return time * time * (3 - 2 * time)


def _cruise(time: np.ndarray, ramp: np.ndarray) -> np.ndarray:
    """From 0 to 1 at a steady speed, with a ramp at each end."""
    corners = [(time - begin).clip(0) ** 2 for begin in (0, ramp, 1 - ramp)]
    return (corners[0] - corners[1] - corners[2]) / (2 * ramp * (1 - ramp))
