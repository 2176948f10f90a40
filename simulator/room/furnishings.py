"""The room and its people, as meshes and shots for the renderer."""

from collections.abc import Sequence

import numpy as np
import trimesh

from nico_assets.robot import EYE_FIELD_OF_VIEW_RAD, load_robot
from simulator.rendering.scene import Camera, Colour, Light, Part, Shot, box_part
from simulator.room.situation import (
    FAR_WALL_M,
    FLOOR_Z_M,
    MAX_PEOPLE,
    SIDE_WALL_M,
    STANDING_RAD,
    Arrangement,
    Situation,
)

FRAME_GAP_S = 1 / 50
SKINS = ((0.93, 0.76, 0.64), (0.55, 0.37, 0.26), (0.8, 0.6, 0.44), (0.42, 0.28, 0.2))
CLOTHES = ((0.2, 0.35, 0.6), (0.25, 0.5, 0.4), (0.42, 0.33, 0.58), (0.3, 0.33, 0.38))
_DARK, _WHITE, _WALL = (0.1, 0.1, 0.12), (0.95, 0.95, 0.97), (0.82, 0.85, 0.88)


def room_parts() -> list[Part]:
    """Walls, a door, pictures and people. The robot's own body is outside its level gaze."""
    x, y, low, high = FAR_WALL_M, SIDE_WALL_M, FLOOR_Z_M, FLOOR_Z_M + 3.2
    boxes = [
        ((-1, -y, low - 0.1), (x, y, low), (0.45, 0.48, 0.52)),
        ((x, -y, low), (x + 0.1, y, high + 1), _WALL),
        ((-1, y, low), (x, y + 0.1, high), _WALL),
        ((-1, -y - 0.1, low), (x, -y, high), _WALL),
        ((x - 0.03, 1.6, low), (x, 2.5, low + 2.1), (0.4, 0.5, 0.6)),
        ((x - 0.03, -2.4, low + 1.9), (x, -1.2, low + 2.6), (0.45, 0.65, 0.55)),
        ((x - 0.03, -0.5, low + 2.0), (x, 0.3, low + 2.6), (0.55, 0.55, 0.75)),
    ]
    people = [part for index in range(MAX_PEOPLE) for part in _person(index)]
    return [box_part("room", *box) for box in boxes] + people


def eye_shot(situation: Situation, arrangement: Arrangement, rng: np.random.Generator) -> Shot:
    """Two frames from the left eye, `FRAME_GAP_S` apart."""
    still = np.tile(np.eye(4), (2, 1, 1))
    poses = {"room": still}
    people = rng.permutation(MAX_PEOPLE)
    for who, head_m, velocity in zip(
        people, arrangement.heads_m, arrangement.velocities_m_s, strict=False
    ):
        pose = still.copy()
        pose[:, :3, 3] = head_m + np.outer([0, FRAME_GAP_S], velocity)
        poses[f"person_{who}"] = pose
    eye = load_robot().link_poses(STANDING_RAD)["left_eye"]
    return Shot(
        poses,
        Camera(eye, EYE_FIELD_OF_VIEW_RAD, width=320, height=240),
        shadow_box_m=np.array([[0, -2.5, FLOOR_Z_M], [FAR_WALL_M, 2.5, 1.3]]),
        light=Light((-0.6, 0.1, 1.0), sun=0.5 * situation.light, sky=0.55 * situation.light),
    )


def _person(index: int) -> list[Part]:
    """A figure that faces -x, with its origin in the middle of its head."""
    ball = trimesh.creation.icosphere(subdivisions=2, radius=1)
    bead = trimesh.creation.icosphere(subdivisions=1, radius=1)

    def blob(centre_m: Sequence[float], half_m: Sequence[float], srgb: Colour) -> Part:
        mesh = ball if max(half_m) > 0.05 else bead
        vertices_m = np.array(mesh.vertices) * half_m + centre_m
        return Part(f"person_{index}", vertices_m, np.array(mesh.faces), srgb)

    shirt = CLOTHES[(index + index // len(CLOTHES)) % len(CLOTHES)]
    parts = [
        blob((0, 0, 0), (0.095, 0.08, 0.11), SKINS[index % len(SKINS)]),
        blob((0.02, 0, 0.025), (0.095, 0.09, 0.105), _DARK),  # hair
        blob((-0.082, 0, -0.05), (0.006, 0.024, 0.006), (0.4, 0.2, 0.25)),  # mouth
        blob((0.01, 0, -0.13), (0.045, 0.045, 0.049), shirt),  # collar
        blob((0, 0, -0.47), (0.13, 0.2, 0.34), shirt),
    ]
    for side in (-1, 1):
        parts += [
            blob((-0.083, side * 0.03, 0.015), (0.008, 0.016, 0.01), _WHITE),
            blob((-0.089, side * 0.03, 0.015), (0.005, 0.007, 0.007), _DARK),
            blob((0, side * 0.22, -0.5), (0.05, 0.05, 0.3), shirt),
            blob((0, side * 0.09, -1.15), (0.08, 0.08, 0.53), _DARK),
        ]
    return parts
