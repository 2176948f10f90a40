"""Brightness, faces and image motion, measured in the eye's pixels and nothing else."""

import numpy as np
from scipy import ndimage
from skimage.measure import label, regionprops
from skimage.registration import optical_flow_ilk

PIXEL_NOISE = 2.0  # standard deviation, of 255
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def see(frames: np.ndarray, gap_s: float, rng: np.random.Generator) -> dict[str, float]:
    """The four visual features of two frames (2, H, W, 3), after adding the camera's noise."""
    noise = PIXEL_NOISE * rng.standard_normal(frames.shape, np.float32)
    frames = np.clip(frames + noise, 0, 255)
    grey = frames @ _LUMA
    speeds_px_s = motion_px(grey) / gap_s
    return {
        "brightness": float(grey[1].mean() / 255),
        "faces": float(count_faces(frames[1])),
        "motion.mean_px_s": float(speeds_px_s.mean()) if speeds_px_s.size else 0.0,
        "motion.total_px_s": float(speeds_px_s.sum()),
    }


def count_faces(rgb: np.ndarray) -> int:
    """The number of upright oval patches of skin colour in a frame (H, W, 3).

    It suits the simulated people. Faces that are hidden, overlap or are too dark go uncounted.
    """
    red, green, blue = ndimage.uniform_filter(rgb, (3, 3, 1)).transpose(2, 0, 1)
    skin = (red > green) & (green > blue) & (red - blue > 0.2 * red + 1.5 * PIXEL_NOISE)
    patches = [patch for patch in regionprops(label(skin)) if patch.area >= 20]
    return sum(bool(patch.axis_minor_length > 0.4 * patch.axis_major_length) for patch in patches)


def motion_px(grey: np.ndarray) -> np.ndarray:
    """How far each changed point (points,) moved between two frames (2, H, W), by Lucas–Kanade.

    Points lie on a grid of every second pixel.
    """
    _, height, width = grey.shape
    small = grey.reshape(2, height // 2, 2, width // 2, 2).mean(axis=(2, 4))
    changed = ndimage.uniform_filter(np.abs(small[1] - small[0]), 3) > 1.4 * PIXEL_NOISE
    if not changed.any():
        return np.zeros(0)
    flow = optical_flow_ilk(*(small / small.mean()), radius=5, num_warp=2)
    return 2 * np.hypot(*flow)[changed]
