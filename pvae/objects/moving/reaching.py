"""What the hand's path alone gives away: where it came down, and when it was back home."""

import numpy as np
from scipy.signal import find_peaks

DIP_M = 0.012  # how far the hand must sink and rise for a visit
LEVEL_M = 0.008  # a visit runs from the first to the last frame this close to its lowest
AWAY_M, HOME_M = 0.06, 0.015  # from where the hand began


def visits(hand_m: np.ndarray) -> list[slice]:
    """The spells of a path (T, 3) in which the hand is down among the objects; one at least."""
    heights_m = hand_m[:, 2]
    lows = find_peaks(-np.append(heights_m, np.inf), prominence=DIP_M)[0]
    lows = lows[np.linalg.norm(hand_m[lows, :2] - hand_m[0, :2], axis=1) > AWAY_M]
    found = []
    for low in lows if len(lows) else [heights_m.argmin()]:
        high = np.flatnonzero(heights_m > heights_m[low] + DIP_M)
        first, end = high[high < low].max(initial=-1) + 1, high[high > low].min(initial=len(hand_m))
        level = first + np.flatnonzero(heights_m[first:end] <= heights_m[low] + LEVEL_M)
        found.append(slice(int(level[0]), int(level[-1]) + 1))
    return found


def at_home(hand_m: np.ndarray, home_m: np.ndarray) -> np.ndarray:
    """Whether each of some points (..., 3) is where the hand began."""
    return np.linalg.norm(hand_m - home_m, axis=-1) < HOME_M


def outings(hand_m: np.ndarray) -> list[int]:
    """The first frame of each time that the hand sets out from home."""
    distances_m = np.linalg.norm(hand_m - hand_m[0], axis=1)
    returns = find_peaks(-distances_m, prominence=AWAY_M)[0]
    return [0, *returns[at_home(hand_m[returns], hand_m[0])].tolist()]
