"""What is rendered, described without Blender: meshes on bodies, and shots of them."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nico_assets.robot import load_robot

Colour = Sequence[float]  # sRGB, each channel from 0 to 1


@dataclass(frozen=True)
class Part:
    """A mesh of one colour, fixed to a body. A scene is a sequence of parts."""

    body: str
    vertices_m: np.ndarray  # (V, 3) in the body's frame
    faces: np.ndarray  # (F, 3), anticlockwise from outside
    srgb: Colour


@dataclass(frozen=True)
class Camera:
    """A pinhole camera that looks along its x axis, with z up."""

    world_from_camera: np.ndarray  # (4, 4)
    field_of_view_rad: float  # across the width
    width: int = 160
    height: int = 120


@dataclass(frozen=True)
class Light:
    """A sun and a uniform sky. Each strength is the radiance it gives a white face turned to it."""

    towards_sun: Sequence[float] = (0.25, 0.35, 1.0)
    sun: float = 0.6
    sky: float = 0.42
    ground_srgb: Colour = (0.65, 0.65, 0.65)  # the raster engine bounces light off this colour


@dataclass(frozen=True)
class Shot:
    """Frames to render from one camera.

    Attributes:
        poses: World-from-body, (T, 4, 4) or (4, 4) if still. Bodies left out are hidden.
        shadow_box_m: Low and high corners (2, 3) of where the raster engine draws shadows.
        tints: Colours that replace those of whole bodies.
        labels: Bodies that are numbered from 1 in the masks. None renders no depth or masks.
    """

    poses: Mapping[str, np.ndarray]
    camera: Camera
    shadow_box_m: np.ndarray
    light: Light = Light()
    tints: Mapping[str, Colour] = field(default_factory=dict)
    labels: Sequence[str] | None = None

    @property
    def length(self) -> int:
        return max((len(pose) for pose in self.poses.values() if pose.ndim == 3), default=1)

    @property
    def moving(self) -> list[str]:
        """The bodies that have a pose for each frame."""
        return [body for body, pose in self.poses.items() if pose.ndim == 3]

    def pieces(self, max_pixels: int = 4_000_000) -> Iterator["Shot"]:
        """The shot cut into runs of frames small enough to hold in memory."""
        step = max(1, max_pixels // (self.camera.width * self.camera.height))
        for first in range(0, self.length, step):
            yield self.cut(slice(first, first + step))

    def cut(self, frames: slice) -> "Shot":
        poses = {
            body: pose[frames] if pose.ndim == 3 else pose for body, pose in self.poses.items()
        }
        return replace(self, poses=poses)

    def pose(self, body: str, frame: int) -> np.ndarray:
        pose = self.poses[body]
        return pose[frame] if pose.ndim == 3 else pose


class Glance(NamedTuple):
    """The next frame of a view that a renderer keeps open."""

    view: Hashable
    poses: np.ndarray  # (B, 4, 4), of its shot's moving bodies
    shot: Shot | None = None  # opens the view, or opens it anew


@dataclass(frozen=True)
class Footage:
    """A rendered shot. Depth runs along the camera's axis, and is 0 where nothing is seen."""

    rgb: np.ndarray  # (T, H, W, 3) uint8
    depth_m: np.ndarray | None = None  # (T, H, W) float32
    masks: np.ndarray | None = None  # (T, H, W) uint8

    @classmethod
    def with_labels(cls, rgb: np.ndarray, labelled: np.ndarray) -> "Footage":
        """From a float pass (T, H, W, 4) that has depth in red and the label in green."""
        return cls(rgb, labelled[..., 0].copy(), labelled[..., 1].round().astype(np.uint8))


def robot_parts() -> list[Part]:
    """NICO's shapes, on bodies named after its links."""
    parts = []
    for visual in load_robot().visuals:
        vertices, faces = _read_mesh(visual.mesh_path)
        placed = vertices @ visual.link_from_mesh[:3, :3].T + visual.link_from_mesh[:3, 3]
        parts.append(Part(visual.link, placed, faces, visual.srgb))
    return parts


def box_part(body: str, low_m: Sequence[float], high_m: Sequence[float], srgb: Colour) -> Part:
    """A box between two corners."""
    import trimesh

    mesh = trimesh.creation.box(bounds=np.array([low_m, high_m]))
    return Part(body, np.array(mesh.vertices), np.array(mesh.faces), srgb)


def look_at(position_m: Sequence[float], target_m: Sequence[float]) -> np.ndarray:
    """The pose (4, 4) of a level camera at one point that looks at another."""
    forward = np.subtract(target_m, position_m)
    left = np.cross([0, 0, 1], forward)
    pose = np.eye(4)
    axes = np.stack([forward, left, np.cross(forward, left)], axis=1)
    pose[:3, :3] = axes / np.linalg.norm(axes, axis=0)
    pose[:3, 3] = position_m
    return pose


@cache
def _read_mesh(path: Path) -> tuple[np.ndarray, np.ndarray]:
    import trimesh

    mesh = trimesh.load_mesh(path)
    return np.array(mesh.vertices), np.array(mesh.faces)
