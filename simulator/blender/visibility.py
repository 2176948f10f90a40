"""Which bodies a shot shows, and which part of each frame can differ from the one before."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator.rendering.scene import Shot

PLANES = np.vstack([np.hstack([np.eye(3), -np.eye(3)]), np.ones(6)])  # w ± x, w ± y and w ± z
SIGNED = np.hstack([-np.eye(4, 2), np.eye(4, 2)])  # -x, -y, x and y


@dataclass(frozen=True)
class DrawingPlan:
    visible: np.ndarray  # (B,) bodies that the camera may see
    casters: np.ndarray  # (B,) bodies whose shadows it may see
    rectangles: np.ndarray  # (T, 4) see `changed_rectangles`


def plan_drawing(
    boxes: np.ndarray,
    poses: np.ndarray,
    *,
    clip_from_world: np.ndarray,
    towards_sun: np.ndarray,
    shot: Shot,
) -> DrawingPlan:
    """Plan a shot from its bodies' `box_corners` (B, 8, 4) and poses (T, B, 4, 4)."""
    floor_m, ceiling_m = shot.shadow_box_m[:, 2]
    moved = (poses[1:] != poses[:-1]).any((2, 3))
    moving = moved.any(0)
    visible, casters = np.zeros((2, len(boxes)), bool)
    tops_m = np.zeros(len(boxes))

    def shadow(corners: np.ndarray, top_m: float) -> np.ndarray:
        ends = [shadow_ends(corners, towards_sun, height_m) for height_m in (floor_m, top_m)]
        return np.concatenate(ends, axis=2) @ clip_from_world.T

    for chosen, frames in ((~moving, poses[:1]), (moving, poses)):
        corners = boxes[chosen] @ frames[:, chosen].swapaxes(2, 3)  # (T, chosen, 8, 4)
        clip = corners @ clip_from_world.T
        visible[chosen] = may_be_seen(clip).any(0)
        casters[chosen] = may_be_seen(shadow(corners, ceiling_m)).any(0)
        tops_m[chosen] = corners[..., 2].max((0, 2))
    # Bodies that move are drawn again anyway, so a shadow matters only as high as those that rest.
    resting_m = min(ceiling_m, tops_m[visible & ~moved.all(0)].max(initial=floor_m))
    bounds = np.maximum(screen_bounds(clip), screen_bounds(shadow(corners, resting_m)))
    size = shot.camera.width, shot.camera.height
    rectangles = changed_rectangles(bounds, moved[:, moving], size)
    return DrawingPlan(visible, casters & (tops_m > floor_m + 1e-4), rectangles)


def box_corners(box_m: np.ndarray) -> np.ndarray:
    """The homogeneous corners (8, 4) of a box given by its low and high corners (2, 3)."""
    return np.array([[x, y, z, 1] for x in box_m[:, 0] for y in box_m[:, 1] for z in box_m[:, 2]])


def shadow_ends(points: np.ndarray, towards_sun: np.ndarray, height_m: Any) -> np.ndarray:
    """Where the shadows of homogeneous points (..., 4) have fallen to a height."""
    drop = np.maximum(points[..., 2:3] - height_m, 0) / towards_sun[..., 2:3]
    return points - drop * (towards_sun @ np.eye(3, 4))


def may_be_seen(clip: np.ndarray) -> np.ndarray:
    """Whether convex hulls, as points (..., P, 4) in clip space, may cross the view."""
    inside = _points_first(clip @ PLANES)
    return (inside.max(0) >= 0).all(-1)


def screen_bounds(clip: np.ndarray) -> np.ndarray:
    """Bounds (..., 4) of convex hulls (..., P, 4) in the view, as -left, -bottom, right, top.

    All four grow with the hull and lie in [-1, 1], so a union is a maximum and -1 is empty.
    """
    signed, w = _points_first(clip @ SIGNED), _points_first(clip[..., [3] * 4])
    ahead = w > 1e-6
    bounds = np.where(ahead, signed / np.where(ahead, w, 1), -1).max(0).clip(-1, 1)
    # A bound is a plane through the eye. It holds only if the points behind the eye respect it too.
    broken = (~ahead & (signed > bounds * w)).any(0)
    return np.where(may_be_seen(clip)[..., None], np.where(broken, 1, bounds), -1)


def changed_rectangles(bounds: np.ndarray, moved: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The pixels (T, 4), as x, y, width and height, to draw again in each frame.

    Args:
        bounds: `screen_bounds` (T, B, 4) of each body together with its shadow.
        moved: Whether (T - 1, B) each body moved between one frame and the next.
    """
    swept = np.where(moved[..., None], np.maximum(bounds[1:], bounds[:-1]), -1).max(1, initial=-1)
    return rectangles_of(np.concatenate([np.ones((1, 4)), swept]), np.array(size))


def rectangles_of(swept: np.ndarray, size: np.ndarray) -> np.ndarray:
    """`screen_bounds` (N, 4) as x, y, width and height, in pictures of a size (2,) or (N, 2)."""
    margin = 2  # for the shadow map's texels
    low = np.floor((1 - swept[:, :2]) / 2 * size - margin).clip(0, size)
    high = np.ceil((1 + swept[:, 2:]) / 2 * size + margin).clip(0, size)
    return np.concatenate([low, (high - low).clip(0)], axis=1).astype(int)


def _points_first(values: np.ndarray) -> np.ndarray:
    """(..., P, N) as (P, ..., N), since numpy reduces an outer axis far faster."""
    return np.ascontiguousarray(values.transpose(-2, *range(values.ndim - 2), -1))
