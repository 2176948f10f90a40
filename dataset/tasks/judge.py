"""Says what happened on the table from the objects' motion alone."""

from dataclasses import dataclass

import numpy as np

from dataset.tasks.listed.patterns import Pattern
from dataset.tasks.listed.scenario import FPS

MOVED_M = 0.03
UNDISTURBED_M = 0.005
LIFTED_M = 0.01
SLOW_BELOW_M_S = 0.085
FAST_ABOVE_M_S = 0.105


@dataclass(frozen=True)
class Verdict:
    """What the judge saw. None stands for nothing that has a name."""

    target: int | None
    verb: str | None
    speed: str | None
    speed_m_s: float
    disturbed: bool  # whether an object other than the target ever moved 5 mm
    displacements_m: np.ndarray  # (K, 3)

    def confirms(self, pattern: Pattern) -> bool:
        return (self.verb, self.target, self.speed) == pattern.action and not self.disturbed


def slide_direction(place: int, count: int) -> int:
    """The way along y that an object slides: right for the rightmost, left for the others."""
    return -1 if place == count - 1 else 1


def judge(object_poses: np.ndarray) -> Verdict:
    """Read poses (T, K, 7), or positions (T, K, 3), of objects in order from left to right."""
    travel = (object_poses[..., :3] - object_poses[0, :, :3]).astype(float)
    distances = np.linalg.norm(travel[-1, :, :2], axis=1)
    strayed = np.linalg.norm(travel, axis=2).max(0) >= UNDISTURBED_M
    target = int(distances.argmax())
    if not distances[target] >= MOVED_M:
        return Verdict(None, None, None, 0.0, bool(strayed.any()), travel[-1])
    speed_m_s = _speed_m_s(travel[:, target, :2])
    return Verdict(
        target,
        _verb(travel[-1, target], slide_direction(target, len(distances))),
        "slow" if speed_m_s < SLOW_BELOW_M_S else "fast" if speed_m_s > FAST_ABOVE_M_S else None,
        speed_m_s,
        bool(np.delete(strayed, target).any()),
        travel[-1],
    )


def _verb(displacement_m: np.ndarray, outwards: int) -> str | None:
    """A verb needs twice as much motion along its axis as across it, and none off the table."""
    x, y, z = displacement_m
    if abs(z) > LIFTED_M:
        return None
    if abs(x) >= 2 * abs(y):
        return "push" if x > 0 else "pull"
    return "slide" if y * outwards >= 2 * abs(x) else None


def _speed_m_s(travel_m: np.ndarray) -> float:
    """Mean speed from 20% to 80% of the way, which no waiting before or after can change."""
    distance = np.linalg.norm(travel_m[-1])
    progress = travel_m @ travel_m[-1] / distance**2

    def frame_at(share: float) -> float:
        after = int(np.argmax(progress >= share))
        return after - (progress[after] - share) / (progress[after] - progress[after - 1])

    return float(0.6 * distance * FPS / (frame_at(0.8) - frame_at(0.2)))
