"""Views that stay open between calls, so that each frame draws only what has changed."""

from collections.abc import Sequence

import numpy as np

from simulator.blender.visibility import may_be_seen, rectangles_of, screen_bounds, shadow_ends
from simulator.rendering.scene import Shot


class LiveView:
    """What one camera of one world last showed. Bodies are numbered as the stage has them."""

    def __init__(
        self, shot: Shot, names: Sequence[str], clip_from_world: np.ndarray, towards_sun: np.ndarray
    ) -> None:
        self.clip_from_world, self.towards_sun = clip_from_world, towards_sun
        self.heights_m = shot.shadow_box_m[:, 2]
        self.size = shot.camera.width, shot.camera.height
        numbers = {name: number for number, name in enumerate(names)}
        pairs = [(row, numbers[name]) for row, name in enumerate(shot.moving) if name in numbers]
        self._rows, self._moving = np.array(pairs).T
        self.poses, self._drawn = np.zeros((2, len(names), 4, 4), np.float32)
        for name in shot.poses.keys() & numbers.keys():
            self.poses[numbers[name]] = shot.pose(name, 0)
        self.poses = self.poses.round(5)
        self.bounds = np.ones((len(names), 4))  # so that the first frame is drawn whole
        # These only grow, since each new set of bodies needs an index buffer.
        self.visible, self.casters = np.zeros((2, len(names)), bool)

    def move(self, poses: np.ndarray) -> np.ndarray:
        """Take a `Glance`'s poses, and give the bodies that are not where they were drawn."""
        self.poses[self._moving] = poses[self._rows].round(5)
        moved = np.flatnonzero((self.poses != self._drawn).any((1, 2)))
        self._drawn[:] = self.poses
        return moved


def advance(
    views: Sequence[LiveView], poses: Sequence[np.ndarray], boxes: np.ndarray
) -> np.ndarray:
    """Move views to their next frames, and give the rectangle (N, 4) of each to draw again.

    `boxes` (B, 8, 4) has each body's `box_corners`. All views' bodies are bounded in one go.
    """
    moved = [view.move(own) for view, own in zip(views, poses, strict=True)]
    counts = list(map(len, moved))

    def by_body(name: str) -> np.ndarray:
        return np.repeat([getattr(view, name) for view in views], counts, 0)

    placed = np.concatenate([view.poses[own] for view, own in zip(views, moved, strict=True)])
    corners = boxes[np.concatenate(moved)] @ placed.swapaxes(1, 2)  # (M, 8, 4)
    sun, heights_m = by_body("towards_sun")[:, None], by_body("heights_m").T[..., None, None]
    ends = np.concatenate([shadow_ends(corners, sun, height_m) for height_m in heights_m], 1)
    to_clip = by_body("clip_from_world").swapaxes(1, 2)
    body, shadow = corners @ to_clip, ends @ to_clip
    bounds, visible = np.maximum(screen_bounds(body), screen_bounds(shadow)), may_be_seen(body)
    casts = may_be_seen(shadow) & (corners[..., 2].max(1) > heights_m[0, :, 0, 0] + 1e-4)
    swept, first = np.empty((len(views), 4)), 0
    for number, (view, own) in enumerate(zip(views, moved, strict=True)):
        rows, first = slice(first, first + len(own)), first + len(own)
        swept[number] = np.maximum(bounds[rows], view.bounds[own]).max(0, initial=-1)
        view.bounds[own] = bounds[rows]
        view.visible[own] |= visible[rows]
        view.casters[own] |= casts[rows]
    return rectangles_of(swept, np.array([view.size for view in views]))
