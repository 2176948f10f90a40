"""The tabletop as a scene, and a recording as shots of it."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import ImageColor

from dataset.storage.labels import Calibration
from dataset.tasks.curriculum import Curriculum
from dataset.tasks.layout import TABLE_HEIGHT_M, TABLE_M, TABLE_SRGB, Body, rotations
from dataset.tasks.task import Start
from nico_assets.embodiments import HAND, HOOK
from nico_assets.eyes import CAMERA_FROM_OPENCV, EYES, eye_pose, intrinsics
from nico_assets.robot import EYE_FIELD_OF_VIEW_RAD, pose_from
from simulator.rendering.scene import Camera, Light, Part, Shot, box_part, look_at, robot_parts

ONLOOKERS = {
    "opposite": (look_at((0.8, 0, 0.8), (0.32, 0, 0.53)), 0.95),
    "outside": (look_at((1.15, -0.5, 0.93), (0.2, 0, 0.67)), 0.82),
}
EYE_SHADOWS_M = {
    HOOK: np.array([[0.18, -0.22, TABLE_HEIGHT_M], [0.52, 0.28, TABLE_HEIGHT_M + 0.17]]),
    HAND: np.array([[0.18, -0.2, TABLE_HEIGHT_M], [0.56, 0.34, TABLE_HEIGHT_M + 0.17]]),
}
ROOM_SHADOWS_M = np.array([[-0.1, -0.25, TABLE_HEIGHT_M], [0.55, 0.33, TABLE_HEIGHT_M + 0.35]])


class Filming:
    """A curriculum's scene and cameras."""

    def __init__(self, curriculum: Curriculum) -> None:
        self.curriculum, self._cameras = curriculum, curriculum.scenario.camera
        self.embodiment = HAND if curriculum.grasps else HOOK
        self._mounts = {
            name: (eye_pose(self.embodiment, name), EYE_FIELD_OF_VIEW_RAD) for name in EYES
        }
        self._mounts |= ONLOOKERS

    def parts(self) -> list[Part]:
        """The robot, a model of each object and the furniture, from front to back."""
        parts = robot_parts()
        for name, body in self.curriculum.models.items():
            parts.append(
                Part(f"object {name}", body.solid.vertices_m, body.solid.faces, _srgb(body))
            )
        parts.append(box_part("table", TABLE_M[0], TABLE_M[1], TABLE_SRGB.tolist()))
        dark, wood = (0.25, 0.26, 0.3), (0.62, 0.45, 0.3)
        parts.append(box_part("room", (-0.14, -0.15, 0.41), (0.05, 0.15, 0.44), wood))
        parts.append(box_part("room", (-0.07, -0.03, 0), (-0.01, 0.03, 0.41), dark))
        for x in (0.21, 0.79):
            for y in (-0.47, 0.44):
                parts.append(box_part("room", (x, y, 0), (x + 0.03, y + 0.03, TABLE_M[0, 2]), dark))
        return [*parts, box_part("room", (-4, -4, -0.01), (4, 4, 0), (0.62, 0.66, 0.72))]

    def camera(self, name: str, start: Start | None = None) -> Camera:
        """One of `EYES` or `ONLOOKERS`, where it is meant to be or as a start has shaken it."""
        pose, view_rad = self._mounts[name]
        if (
            start
            and name != "outside"
            and (start.camera_shift_m.any() or start.camera_turn_rad.any())
        ):
            pose = pose @ pose_from(start.camera_shift_m, start.camera_turn_rad)
        return Camera(pose, view_rad, self._cameras.width, self._cameras.height)

    def calibration(self, name: str, start: Start | None = None) -> Calibration:
        camera = self.camera(name, start)
        return Calibration(
            intrinsics(camera.field_of_view_rad, camera.width, camera.height),
            camera.world_from_camera @ CAMERA_FROM_OPENCV,
        )

    def calibrations(self, start: Start) -> dict[str, Calibration]:
        """Of each camera that the scenario has."""
        return {name: self.calibration(name, start) for name in self._cameras.names}

    def shot(
        self,
        start: Start,
        joints_rad: np.ndarray,
        object_poses: np.ndarray,
        camera: str = "eye",
        *,
        labelled: bool = False,
    ) -> Shot:
        """What a camera sees of every joint's angles (T, J) and the objects' poses (T, K, 7).

        The eyes see nothing of the room but the table.
        """
        poses = self.embodiment.linkage.link_poses(joints_rad) | {"table": np.eye(4)}
        tints: dict[str, tuple[float, ...]] = {"table": start.table_srgb}
        matrices, labels = _matrices(object_poses) * self._scales(start), []
        for place, body in enumerate(start.bodies):
            labels.append(f"object {self.curriculum.model_name(place, body)}")
            poses[labels[-1]], tints[labels[-1]] = matrices[:, place], _srgb(body)
        return Shot(
            poses=poses if camera in EYES else poses | {"room": np.eye(4)},
            camera=self.camera(camera, start),
            shadow_box_m=EYE_SHADOWS_M[self.embodiment] if camera in EYES else ROOM_SHADOWS_M,
            light=Light(start.towards_sun, start.sun, start.sky, ground_srgb=start.table_srgb),
            tints=tints,
            labels=labels if labelled else None,
        )

    def moving_poses(
        self, starts: Sequence[Start], joints_rad: np.ndarray, object_poses: Sequence[np.ndarray]
    ) -> list[np.ndarray]:
        """For one frame of each of N worlds, the poses (B, 4, 4) of its shot's moving bodies."""
        links = self.embodiment.linkage.moving_link_poses(joints_rad)
        matrices, poses, first = _matrices(np.concatenate(object_poses)), [], 0
        for start, own in zip(starts, links, strict=True):
            rows, first = slice(first, first + len(start.bodies)), first + len(start.bodies)
            poses.append(np.concatenate([own, matrices[rows] * self._scales(start)], dtype="f4"))
        return poses

    def _scales(self, start: Start) -> np.ndarray:
        """(K, 1, 4): what stretches each object's model to its size."""
        curriculum, scales = self.curriculum, np.ones((len(start.bodies), 1, 4))
        for place, body in enumerate(start.bodies):
            model = curriculum.models[curriculum.model_name(place, body)]
            scales[place, 0, :3] = body.solid.size_m / model.solid.size_m
        return scales


def with_noise(rgb: np.ndarray, deviation: float, rng: np.random.Generator) -> np.ndarray:
    """Images (T, H, W, 3) with Gaussian sensor noise, given as a share of the full range."""
    if not deviation:
        return rgb
    # Fresh normal draws would cost more than rendering. Each row takes a stretch of a stock.
    width = rgb.shape[2] * 3
    stretches = np.lib.stride_tricks.sliding_window_view(_noise_stock(deviation), width)
    noise = stretches[rng.integers(len(stretches), size=rgb.shape[:2])].reshape(rgb.shape)
    noise += rgb
    return noise.clip(0, 255, out=noise).astype(np.uint8)


def _matrices(poses: np.ndarray) -> np.ndarray:
    """Poses (..., 7) as matrices (..., 4, 4)."""
    matrices = np.zeros((*poses.shape[:-1], 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3] = rotations(poses), poses[..., :3]
    matrices[..., 3, 3] = 1
    return matrices


def _srgb(body: Body) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in ImageColor.getrgb(body.rgb))


@cache
def _noise_stock(deviation: float) -> np.ndarray:
    return np.random.default_rng(0).normal(0, 255 * deviation, 2**20).round().astype(np.int16)
