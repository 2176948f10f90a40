"""The eyes as pinhole cameras."""

import numpy as np

from nico_assets.embodiments import Embodiment

EYES = {"eye": "right_eye", "left_eye": "left_eye"}  # the right one sees past the left arm best
# Our cameras look along x with z up. OpenCV's have x right, y down and z ahead.
CAMERA_FROM_OPENCV = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])


def eye_pose(embodiment: Embodiment, name: str = "eye") -> np.ndarray:
    """World-from-camera (4, 4), where the eye is meant to be."""
    return embodiment.linkage.link_poses(np.zeros(len(embodiment.joints)))[EYES[name]]


def intrinsics(field_of_view_rad: float, width: int, height: int) -> np.ndarray:
    """OpenCV's matrix (3, 3), with whole pixels at centres. The angle is across the width."""
    focal = width / 2 / np.tan(field_of_view_rad / 2)
    return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
