"""The tabletop as a scene, and a recording as shots of it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np
from PIL import ImageColor

from dataset.tasks.listed.scenario import Scenario
from nico_assets.robot import ARM_JOINTS, EYE_FIELD_OF_VIEW_RAD, SEATED_RAD, load_robot, pose_from
from simulator.rendering.scene import Camera, Part, Shot, box_part, look_at, robot_parts
from simulator.tabletop.start import TABLE_HEIGHT_M, TABLE_M, TABLE_SRGB, Start, make_shape

EYES = {"eye": "right_eye", "left_eye": "left_eye"}  # the right one sees past the left arm best
ONLOOKERS = {
    "opposite": (look_at((0.8, 0, 0.8), (0.32, 0, 0.53)), 0.95),
    "outside": (look_at((1.15, -0.5, 0.93), (0.2, 0, 0.67)), 0.82),
}
EYE_SHADOWS_M = np.array([[0.18, -0.22, TABLE_HEIGHT_M], [0.52, 0.28, TABLE_HEIGHT_M + 0.17]])
ROOM_SHADOWS_M = np.array([[-0.1, -0.25, TABLE_HEIGHT_M], [0.55, 0.33, TABLE_HEIGHT_M + 0.35]])


def scene_parts(scenario: Scenario) -> list[Part]:
    """The robot, all of a scenario's objects and the furniture, from front to back."""
    parts = robot_parts()
    for name, thing in scenario.objects.items():
        shape, srgb = make_shape(thing), np.divide(ImageColor.getrgb(thing.colour), 255)
        parts.append(Part(_body(name), shape.vertices_m, shape.faces, srgb.tolist()))
    parts.append(box_part("table", TABLE_M[0], TABLE_M[1], TABLE_SRGB.tolist()))
    dark, wood = (0.25, 0.26, 0.3), (0.62, 0.45, 0.3)
    parts.append(box_part("room", (-0.14, -0.15, 0.41), (0.05, 0.15, 0.44), wood))
    parts.append(box_part("room", (-0.07, -0.03, 0), (-0.01, 0.03, 0.41), dark))
    for x in (0.21, 0.79):
        for y in (-0.47, 0.44):
            parts.append(box_part("room", (x, y, 0), (x + 0.03, y + 0.03, TABLE_M[0, 2]), dark))
    return [*parts, box_part("room", (-4, -4, -0.01), (4, 4, 0), (0.62, 0.66, 0.72))]


def camera_for(scenario: Scenario, start: Start, name: str) -> Camera:
    """One of `EYES` or `ONLOOKERS`, as the episode's draw has placed it."""
    pose, view_rad = (_eye(name), EYE_FIELD_OF_VIEW_RAD) if name in EYES else ONLOOKERS[name]
    if name != "outside":
        pose = pose @ pose_from(start.camera_shift_m, start.camera_turn_rad)
    return Camera(pose, view_rad, scenario.camera.width, scenario.camera.height)


def body_poses(
    start: Start, joints_rad: np.ndarray, object_poses: np.ndarray
) -> dict[str, np.ndarray]:
    """The poses of the robot, objects and table for angles (T, 5) and object poses (T, K, 7)."""
    poses = load_robot().link_poses(SEATED_RAD | dict(zip(ARM_JOINTS, joints_rad.T, strict=True)))
    matrices = pose_matrices(object_poses).swapaxes(0, 1)
    return (
        poses | dict(zip(map(_body, start.objects), matrices, strict=True)) | {"table": np.eye(4)}
    )


def shot_of(
    scenario: Scenario,
    start: Start,
    poses: Mapping[str, np.ndarray],
    camera: str = "eye",
    labelled: bool = False,
) -> Shot:
    """What one camera sees of `body_poses`. The eyes see nothing of the room but the table."""
    return Shot(
        poses if camera in EYES else {**poses, "room": np.eye(4)},
        camera_for(scenario, start, camera),
        EYE_SHADOWS_M if camera in EYES else ROOM_SHADOWS_M,
        replace(start.light, ground_srgb=start.table_srgb),
        {"table": start.table_srgb},
        [_body(name) for name in start.objects] if labelled else None,
    )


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


def pose_matrices(poses: np.ndarray) -> np.ndarray:
    """Poses (..., 7), as x, y, z, qw, qx, qy, qz, as matrices (..., 4, 4)."""
    w, axis = poses[..., 3, None, None], poses[..., 4:]
    cross = np.cross(np.eye(3), axis[..., None, :])
    matrices = np.zeros((*poses.shape[:-1], 4, 4))
    matrices[..., :3, :3] = np.eye(3) + 2 * w * cross + 2 * cross @ cross
    matrices[..., :3, 3], matrices[..., 3, 3] = poses[..., :3], 1
    return matrices


def _body(name: str) -> str:
    return f"object {name}"


@cache
def _eye(name: str) -> np.ndarray:
    return load_robot().link_poses(SEATED_RAD)[EYES[name]]


@cache
def _noise_stock(deviation: float) -> np.ndarray:
    return np.random.default_rng(0).normal(0, 255 * deviation, 2**20).round().astype(np.int16)
