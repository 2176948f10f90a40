"""What a live robot has in one frame."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dataset.storage.labels import Calibration
from nico_assets.hand import Hand


class Picture(NamedTuple):
    rgb: np.ndarray
    depth_m: np.ndarray | None


@dataclass
class Observation:
    """A camera's picture is rendered only if it is read."""

    instruction: str
    frame: int  # 0 when an instruction is new
    joints_rad: np.ndarray  # an angle for each action
    cameras: Mapping[str, Calibration]  # each that the scenario has
    slot: int  # which of the worlds that run side by side
    _look: Callable[[str], Picture] = field(repr=False)
    _hand: Hand = field(repr=False)

    @property
    def image(self) -> np.ndarray:
        """The eye's view, (H, W, 3) uint8."""
        return self._look("eye").rgb

    @property
    def images(self) -> dict[str, np.ndarray]:
        """Each camera's view."""
        return {name: self._look(name).rgb for name in self.cameras}

    @property
    def depths_m(self) -> dict[str, np.ndarray]:
        """Each camera's depth (H, W), if the scenario has depth."""
        depths_m = {name: self._look(name).depth_m for name in self.cameras}
        return {name: own for name, own in depths_m.items() if own is not None}

    @cached_property
    def hand_pose(self) -> np.ndarray:
        """x, y, z, qw, qx, qy, qz, and any motors of the grip."""
        return self._hand.poses(self.joints_rad)
