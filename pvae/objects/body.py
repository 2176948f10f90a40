"""What the model knows of the robot: its kinematics, and where its eye is meant to be."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from nico_assets.arm import Arm
from nico_assets.embodiments import HAND, HOOK, Embodiment
from nico_assets.eyes import CAMERA_FROM_OPENCV, eye_pose, intrinsics
from nico_assets.robot import EYE_FIELD_OF_VIEW_RAD

WIDTH = 160  # of the pictures that the networks take
CURLED_RAD, TUCKED_RAD = -0.1, -1.0  # of the fingers, and of a thumb that is out of the way
TWIST_RAD = 0.15


def embodiment_with(joints: Sequence[str] | None) -> Embodiment | None:
    """The way of sitting at the table in which these joints move."""
    return next((own for own in (HOOK, HAND) if own.actions == tuple(joints or ())), None)


class Body:
    """The hand is the point between the curled fingertips. Pixels are (column, row)."""

    def __init__(self, embodiment: Embodiment, width: int, height: int) -> None:
        self._tools = {name: Arm(embodiment, tool) for name, tool in embodiment.tools.items()}
        self._arm, self._count = self._tools["hook"], len(embodiment.arm)
        self.size = max(round(WIDTH * height / width / 8), 1) * 8, WIDTH
        matrix = intrinsics(EYE_FIELD_OF_VIEW_RAD, WIDTH, self.size[0])
        matrix[1, 1] *= self.size[0] / height * width / WIDTH
        eye = eye_pose(embodiment) @ CAMERA_FROM_OPENCV
        self._eye_m, self._pixel_from_ray = eye[:3, 3], matrix @ eye[:3, :3].T
        self._ray_from_pixel = np.linalg.inv(self._pixel_from_ray)

    def prepare(self, frames: np.ndarray) -> Tensor:
        """Frames (N, H, W, 3) uint8 of any size as pictures (N, 3, h, w) uint8."""
        pictures = torch.from_numpy(frames).permute(0, 3, 1, 2)
        if pictures.shape[2:] == self.size:
            return pictures
        return functional.interpolate(pictures, self.size, mode="bilinear", antialias=True)

    def hand_m(self, joints_rad: np.ndarray) -> np.ndarray:
        """(..., 3), for an angle (..., J) of each action."""
        return self._arm.position_m(joints_rad[..., : self._count].astype(float))

    def contact_m(self, joints_rad: np.ndarray) -> np.ndarray:
        """(3,): the mean over angles (T, J) of the point at which the hand meets an object."""
        tool = "hook"
        if joints_rad.shape[1] > self._count:
            fingers_rad, thumb_rad = joints_rad[:, self._count :].mean(0)
            tool = "hook" if fingers_rad < CURLED_RAD else "point"
            tool = tool if thumb_rad < TUCKED_RAD else "closed"
        return self._tools[tool].position_m(joints_rad[:, : self._count].astype(float)).mean(0)

    def outward_twist(self, joints_rad: np.ndarray) -> np.ndarray:
        """(T, J): for each of some poses, how fast each joint twists the hand away from its mean.

        It fades to 0 where the hand is hardly twisted.
        """
        arm_rad = joints_rad[:, : self._count].astype(float)
        yaws_rad = np.unwrap(self._arm.yaw_rad(arm_rad))
        sides = np.tanh(((yaws_rad - yaws_rad.mean()) / TWIST_RAD) ** 3)
        rates = sides[:, None] * self._arm.yaw_jacobian(arm_rad)
        return np.pad(rates, ((0, 0), (0, joints_rad.shape[1] - self._count)))

    def steer(self, path_m: np.ndarray, near_rad: np.ndarray) -> np.ndarray:
        """Commands (T, J) close to these, which take the hand along a path (T, 3)."""
        arm_rad = self._arm.follow(path_m, near_rad[:, : self._count])
        return np.hstack([arm_rad, near_rad[:, self._count :]])

    def pixels(self, points_m: np.ndarray) -> np.ndarray:
        """Where points (..., 3) should appear, (..., 2)."""
        scaled = (points_m - self._eye_m) @ self._pixel_from_ray.T
        return scaled[..., :2] / scaled[..., 2:]

    def places_m(self, pixels: Tensor, height_m: Tensor) -> Tensor:
        """The points (..., 2) of a level plane that pixels (..., 2) show."""
        eye_m = pixels.new_tensor(self._eye_m)
        rays = functional.pad(pixels, (0, 1), value=1) @ pixels.new_tensor(self._ray_from_pixel).T
        return eye_m[:2] + rays[..., :2] * (height_m - eye_m[2]) / rays[..., 2:]
