"""What happened on the table: the objects' poses and what touched what, frame by frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dataset.tasks.layout import RESTING_M, UPRIGHT_RAD, Body, Thing, lay_out, rotations

FPS = 25
MAX_STEP_RAD = 0.2  # of a servo's set point in one frame
# The parties to a contact are these four, and then the objects.
PARTIES = ("hand", "arm", "robot", "table")
HAND, ARM, ROBOT, TABLE = range(len(PARTIES))
STILL_M_S = 0.02
STRIDE_M = 0.08


@dataclass(frozen=True)
class Motion:
    bodies: Sequence[Body]
    poses: np.ndarray  # (T, K, 7)
    contacts: np.ndarray  # (T, 4 + K, 4 + K) bool: what has touched since the frame before

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, frames: slice) -> "Motion":
        return Motion(self.bodies, self.poses[frames], self.contacts[frames])

    def layout(self, frame: int) -> list[Thing]:
        return lay_out(self.bodies, self.poses[frame])

    @cached_property
    def tracks(self) -> list["Track"]:
        turns = rotations(self.poses)
        return [Track(self, number, turns[:, number]) for number in range(len(self.bodies))]


@dataclass(frozen=True)
class Track:
    """One object's part in a motion."""

    motion: Motion
    number: int
    rotations: np.ndarray  # (T, 3, 3)

    @property
    def name(self) -> str:
        return self.motion.bodies[self.number].name

    @cached_property
    def start(self) -> Thing:
        return self.motion.layout(0)[self.number]

    @cached_property
    def end(self) -> Thing:
        return self.motion.layout(-1)[self.number]

    @cached_property
    def travel_m(self) -> np.ndarray:
        """(T, 3): how far it is from where it began."""
        positions_m = self.motion.poses[:, self.number, :3]
        return positions_m - positions_m[0]

    @property
    def strayed_m(self) -> float:
        """The farthest that it was from its place, seen from above."""
        return float(np.linalg.norm(self.travel_m[:, :2], axis=1).max())

    @cached_property
    def moved_m(self) -> float:
        """The farthest that it ever moved. A turn counts as half of what it moves a corner."""
        corner_m = np.linalg.norm(self._corners_m - self._corners_m[0], axis=2).max()
        return float(max(np.linalg.norm(self.travel_m, axis=1).max(), corner_m / 2))

    @property
    def turned_rad(self) -> float:
        """How far it has turned by the end, anticlockwise as seen from above."""
        yaws_rad = np.unwrap(np.arctan2(self.rotations[:, 1, 0], self.rotations[:, 0, 0]))
        return float(yaws_rad[-1] - yaws_rad[0])

    @property
    def tipped(self) -> bool:
        """Whether it was ever far from upright."""
        return bool(self.rotations[:, 2, 2].min() < np.cos(UPRIGHT_RAD))

    @property
    def raised_m(self) -> np.ndarray:
        """(T,): how much higher its lowest point is than at first."""
        lowest_m = self._corners_m[..., 2].min(1)
        return lowest_m - lowest_m[0]

    @property
    def lifted(self) -> bool:
        """Whether it ever left what it stood on."""
        return bool(self.raised_m.max() > RESTING_M)

    @property
    def still(self) -> np.ndarray:
        """(T,): whether it is at rest."""
        steps_m = np.diff(self._corners_m, axis=0, prepend=self._corners_m[:1])
        return np.linalg.norm(steps_m, axis=2).max(1) * FPS < STILL_M_S

    @property
    def in_hand(self) -> np.ndarray:
        """(T,): whether the hand touches it."""
        return self._contacts[:, HAND]

    @property
    def on_table(self) -> np.ndarray:
        """(T,): whether it touches the table."""
        return self._contacts[:, TABLE]

    def touching(self, other: "Track") -> np.ndarray:
        """(T,): whether it touches another object."""
        return self._contacts[:, len(PARTIES) + other.number]

    @property
    def others(self) -> list["Track"]:
        return [track for track in self.motion.tracks if track.number != self.number]

    @cached_property
    def speed_m_s(self) -> float:
        """Its mean speed from 20% to 80% of its way, which no wait before or after can change.

        The way is measured in long strides, so that trembling adds nothing to its length.
        """
        travel_m, lengths_m, mark = self.travel_m, np.zeros(len(self.travel_m)), 0
        while mark < len(travel_m) - 1:
            ahead_m = travel_m[mark:] - travel_m[mark]
            distances_m = np.linalg.norm(ahead_m, axis=1)
            stride = int(np.argmax(distances_m > STRIDE_M)) or len(ahead_m) - 1
            heading = ahead_m[stride] / max(distances_m[stride], 1e-9)
            lengths_m[mark:] = lengths_m[mark] + ahead_m @ heading
            mark += stride
        shares = np.maximum.accumulate(lengths_m) / max(lengths_m[-1], 1e-9)
        first, last = np.interp([0.2, 0.8], shares, np.arange(len(shares)))
        return float(0.6 * lengths_m[-1] * FPS / (last - first)) if last > first else 0.0

    @property
    def _contacts(self) -> np.ndarray:
        return self.motion.contacts[:, len(PARTIES) + self.number]

    @cached_property
    def _corners_m(self) -> np.ndarray:
        """(T, H, 3), of 100 corners at most."""
        hull_m = self.motion.bodies[self.number].solid.hull_m
        corners_m = hull_m[:: 1 + len(hull_m) // 100] @ self.rotations.swapaxes(1, 2)
        return self.motion.poses[:, self.number, None, :3] + corners_m
