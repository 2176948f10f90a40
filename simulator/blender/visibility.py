"""Which bodies a shot shows, and which part of each frame can differ from the one before."""

from dataclasses import dataclass

import numpy as np

from simulator.scene import Shot


@dataclass(frozen=True)
class DrawingPlan:
    visible: np.ndarray  # (B,) bodies that the camera may see
    casters: np.ndarray  # (B,) bodies whose shadows it may see
    rectangles: np.ndarray  # (T, 4) see `changed_rectangles`


def plan_drawing(
    boxes: np.ndarray,
    poses: np.ndarray,
    clip_from_world: np.ndarray,
    towards_sun: np.ndarray,
    shot: Shot,
) -> DrawingPlan:
    """Plan a shot from its bodies' `box_corners` (B, 8, 4) and poses (T, B, 4, 4)."""
    floor_m, ceiling_m = shot.shadow_box_m[:, 2]
    moved = (poses[1:] != poses[:-1]).any((2, 3))
    moving = moved.any(0)
    visible, casters = np.zeros((2, len(boxes)), bool)
    rectangles = np.array([[0, 0, shot.camera.width, shot.camera.height]] * len(poses))
    for chosen, frames in ((~moving, poses[:1]), (moving, poses)):
        if not chosen.any():
            continue
        corners = boxes[chosen] @ frames[:, chosen].swapaxes(2, 3)  # (T, chosen, 8, 4)
        ends = [shadow_ends(corners, towards_sun, height) for height in (floor_m, ceiling_m)]
        clip = np.concatenate([corners, *ends], axis=2) @ clip_from_world.T
        visible[chosen] = may_be_seen(clip[:, :, :8]).any(0)
        above_floor = corners[..., 2].max(2) > floor_m + 1e-4
        casters[chosen] = (may_be_seen(clip[:, :, 8:]) & above_floor).any(0)
        if chosen is moving:
            bounds = screen_bounds(clip[:, :, :16])
            rectangles = changed_rectangles(bounds, moved[:, moving], tuple(rectangles[0, 2:]))
    return DrawingPlan(visible, casters, rectangles)


def box_corners(box_m: np.ndarray) -> np.ndarray:
    """The homogeneous corners (8, 4) of a box given by its low and high corners (2, 3)."""
    return np.array([[x, y, z, 1] for x in box_m[:, 0] for y in box_m[:, 1] for z in box_m[:, 2]])


def shadow_ends(points: np.ndarray, towards_sun: np.ndarray, height_m: float) -> np.ndarray:
    """Where the shadows of homogeneous points (..., 4) have fallen to a height."""
    drop = (points[..., 2:3] - height_m).clip(0) / towards_sun[2]
    return points - drop * np.append(towards_sun, 0)


def may_be_seen(clip: np.ndarray) -> np.ndarray:
    """Whether convex hulls, as points (..., P, 4) in clip space, may cross the view."""
    beyond = (clip[..., :3] > clip[..., 3:]).all(-2) | (clip[..., :3] < -clip[..., 3:]).all(-2)
    return ~beyond.any(-1)


def screen_bounds(clip: np.ndarray) -> np.ndarray:
    """Bounds (..., 4) of convex hulls (..., P, 4) in the view, as -left, -bottom, right, top.

    All four grow with the hull and lie in [-1, 1], so a union is a maximum and -1 is empty.
    """
    signed = np.concatenate([-clip[..., :2], clip[..., :2]], axis=-1)
    w = clip[..., 3:]
    ahead = w > 1e-6
    bounds = np.where(ahead, signed / np.where(ahead, w, 1), -1).max(-2).clip(-1, 1)
    # A bound is a plane through the eye. It holds only if the points behind the eye respect it too.
    broken = (~ahead & (signed > bounds[..., None, :] * w)).any(-2)
    return np.where(may_be_seen(clip)[..., None], np.where(broken, 1, bounds), -1)


def changed_rectangles(bounds: np.ndarray, moved: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The pixels (T, 4), as x, y, width and height, to draw again in each frame.

    Args:
        bounds: `screen_bounds` (T, B, 4) of each body together with its shadow.
        moved: Whether (T - 1, B) each body moved between one frame and the next.
    """
    swept = np.where(moved[..., None], np.maximum(bounds[1:], bounds[:-1]), -1).max(1, initial=-1)
    swept = np.concatenate([np.ones((1, 4)), swept])
    margin = 2  # for the shadow map's texels
    low = np.floor((1 - swept[:, :2]) / 2 * size - margin).clip(0, size)
    high = np.ceil((1 + swept[:, 2:]) / 2 * size + margin).clip(0, size)
    return np.concatenate([low, (high - low).clip(0)], axis=1).astype(int)
