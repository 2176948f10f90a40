"""The table, and the objects on it at one moment. Axes: x forward, y left, z up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dataset.tasks.solids import Solid

TABLE_M = np.array([[0.18, -0.5, 0.45], [0.85, 0.5, 0.48]])  # low and high corners
TABLE_HEIGHT_M = float(TABLE_M[1, 2])
TABLE_FRICTION = 0.4
TABLE_SRGB = np.array([0.6, 0.57, 0.53])

# As the robot sees it. What is in front of an object is nearer to the robot.
AWAY, LEFT, UP = np.eye(3)
SIDES = {"left": LEFT, "right": -LEFT, "front": -AWAY, "behind": AWAY}

UPRIGHT_RAD = np.radians(20)
RESTING_M = 0.005
_COMPASS = np.array([[np.cos(a), np.sin(a), 0] for a in np.radians(np.arange(0, 360, 5))])


@dataclass(frozen=True)
class Body:
    """An object. `colour` and `shape` are the scenario's keys, by which sentences refer to it."""

    name: str
    colour: str
    shape: str
    rgb: str  # as in "#ff8000"
    solid: Solid


@dataclass(frozen=True)
class Thing:
    """An object at a place."""

    body: Body
    pose: np.ndarray  # (7,): x, y, z, qw, qx, qy, qz of the centre of its bounding box

    @property
    def name(self) -> str:
        return self.body.name

    @property
    def solid(self) -> Solid:
        return self.body.solid

    @cached_property
    def rotation(self) -> np.ndarray:
        """(3, 3), world from body."""
        return rotations(self.pose)

    @cached_property
    def position_m(self) -> np.ndarray:
        """(3,): the middle of its upright axis."""
        return self.pose[:3] + self.rotation @ self.solid.axis_m

    @cached_property
    def corners_m(self) -> np.ndarray:
        """(H, 3): the vertices of its hull."""
        return self.pose[:3] + self.solid.hull_m @ self.rotation.T

    @property
    def bottom_m(self) -> float:
        """The height of its lowest point above the table."""
        return float(self.corners_m[:, 2].min() - TABLE_HEIGHT_M)

    @property
    def top_m(self) -> float:
        """The height of its highest point above the table."""
        return float(self.corners_m[:, 2].max() - TABLE_HEIGHT_M)

    @property
    def upright(self) -> bool:
        return bool(self.rotation[2, 2] > np.cos(UPRIGHT_RAD))

    @property
    def standing(self) -> bool:
        """Whether it is upright and on the table itself."""
        return self.upright and abs(self.bottom_m) < RESTING_M / 2

    def at_height(self, height_m: float) -> np.ndarray:
        """(3,): the point of its axis at a height above the table."""
        return np.append(self.position_m[:2], TABLE_HEIGHT_M + height_m)

    def extent_m(self, direction: np.ndarray) -> float:
        """How far it reaches from its axis along a unit vector (3,)."""
        return float(((self.corners_m - self.position_m) @ direction).max())

    def gap_m(self, other: "Thing", shift_m: Any = 0) -> float:
        """The distance between two outlines seen from above, with this one shifted by (3,)."""
        own, theirs = (self.corners_m + shift_m) @ _COMPASS.T, other.corners_m @ _COMPASS.T
        return float((theirs.min(0) - own.max(0)).max())


Layout = Sequence[Thing]
"""The objects on the table, in the order in which they lay from left to right at the start."""


def lay_out(bodies: Sequence[Body], poses: np.ndarray) -> list[Thing]:
    """Bodies at poses (K, 7)."""
    return [Thing(body, np.asarray(pose, float)) for body, pose in zip(bodies, poses, strict=True)]


def standing_pose(solid: Solid, position_m: np.ndarray, yaw_rad: float) -> np.ndarray:
    """The pose (7,) of a solid that stands on the table at a position (2,)."""
    height_m = TABLE_HEIGHT_M + solid.size_m[2] / 2
    return np.array([*position_m, height_m, np.cos(yaw_rad / 2), 0, 0, np.sin(yaw_rad / 2)])


def rotations(poses: np.ndarray) -> np.ndarray:
    """The rotation matrices (..., 3, 3) of poses (..., 7)."""
    from scipy.spatial.transform import Rotation  # slow to import, and `info` has no use for it

    turns = Rotation.from_quat(poses[..., [4, 5, 6, 3]].reshape(-1, 4))
    return turns.as_matrix().reshape(*poses.shape[:-1], 3, 3)
