"""The robot's description, read from its URDF. Axes: x forward, y left, z up, in metres."""

import xml.etree.ElementTree as ET
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

URDF_PATH = Path(__file__).with_name("nico.urdf")
ARM_JOINTS = ("l_shoulder_z", "l_shoulder_y", "l_arm_x", "l_elbow_y", "l_wrist_z")
FINGERTIP = "left_fingertip"
EYE_FIELD_OF_VIEW_RAD = 1.05  # across the image's width

SEATED_RAD = {
    "head_y": 0.9,
    # The left hand is held as a hook, so that its index finger can reach behind an object.
    "l_wrist_x": -0.87,
    "l_indexfingers_x": -0.12,
    "l_ringfingers_x": -1.0,
    "l_ringfinger_1st_x": -1.3,
    "l_ringfinger_2nd_x": -1.3,
    "l_thumb_x": -1.0,
    "l_thumb_1st_x": -1.3,
    "l_thumb_2nd_x": -1.3,
    "r_shoulder_y": -0.1,
    "r_arm_x": -0.1,
    "r_elbow_y": -0.35,
    "r_wrist_x": 0.45,
    "r_thumb_x": -1.0,
    "l_hip_y": -0.95,
    "r_hip_y": -0.95,
    "l_knee_y": 0.95,
    "r_knee_y": 0.95,
}
"""The posture at the table. Joints that are not listed are at zero, which is standing."""


@dataclass(frozen=True, eq=False)
class Joint:
    """A joint. A fixed one has a zero axis."""

    name: str
    parent: str
    child: str
    parent_from_joint: np.ndarray  # (4, 4)
    axis: np.ndarray  # (3,)
    limits_rad: tuple[float, float]

    def parent_from_child(self, angle_rad: np.ndarray | float) -> np.ndarray:
        """The child's pose (..., 4, 4) at angles (...)."""
        return self.parent_from_joint @ turn(self.axis, angle_rad)

    held_at = lru_cache(256)(parent_from_child)  # most joints never move, so their poses are kept


@dataclass(frozen=True)
class Visual:
    """One shape of a link: a mesh file, stretched and placed."""

    link: str
    mesh_path: Path
    link_from_mesh: np.ndarray  # (4, 4), scale included
    srgb: tuple[float, ...]


@dataclass(frozen=True)
class Robot:
    """Joints by name, parents before children, and the shapes of the links."""

    joints: Mapping[str, Joint]
    visuals: tuple[Visual, ...]

    def link_poses(self, angles_rad: Mapping[str, np.ndarray | float]) -> dict[str, np.ndarray]:
        """Forward kinematics: world-from-link (..., 4, 4) for joint angles (...) by name."""
        poses = {"torso": np.eye(4)}
        for name, joint in self.joints.items():
            angle = angles_rad.get(name, 0.0)
            local = (
                joint.held_at(angle) if isinstance(angle, float) else joint.parent_from_child(angle)
            )
            poses[joint.child] = poses[joint.parent] @ local
        return poses

    def chain(self, link: str) -> list[Joint]:
        """The joints from the torso out to `link`."""
        for joint in self.joints.values():
            if joint.child == link:
                return [*self.chain(joint.parent), joint]
        return []


def turn(axis: np.ndarray, angle_rad: np.ndarray | float) -> np.ndarray:
    """Rotations (..., 4, 4) about a unit axis (3,), by Rodrigues' formula."""
    x, y, z = axis
    cross = np.array([[0, -z, y, 0], [z, 0, -x, 0], [-y, x, 0, 0], [0, 0, 0, 0]])
    angle = np.asarray(angle_rad)[..., None, None]
    return np.eye(4) + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)


def pose_from(position_m: np.ndarray, rpy_rad: np.ndarray) -> np.ndarray:
    """A pose (4, 4) from a position (3,) and roll, pitch and yaw (3,), as URDF defines them."""
    roll, pitch, yaw = map(turn, np.eye(3), rpy_rad)
    pose = yaw @ pitch @ roll
    pose[:3, 3] = position_m
    return pose


@cache
def load_robot() -> Robot:
    """Read NICO's URDF."""
    root = ET.parse(URDF_PATH).getroot()
    colours = {m.get("name"): _numbers(m, "color", "rgba")[:3] for m in root.findall("material")}
    visuals = tuple(
        Visual(
            link.attrib["name"],
            URDF_PATH.parent / _text(visual, "geometry/mesh", "filename"),
            _origin(visual) @ np.diag([*_numbers(visual, "geometry/mesh", "scale"), 1]),
            tuple(colours[_text(visual, "material", "name")]),
        )
        for link in root.findall("link")
        for visual in link.findall("visual")
    )
    return Robot({j.attrib["name"]: _joint(j) for j in root.findall("joint")}, visuals)


def posed_urdf(posture_rad: Mapping[str, float], moving: Collection[str]) -> str:
    """The URDF without visuals, with every joint but the `moving` ones fixed in a posture."""
    root = ET.parse(URDF_PATH).getroot()
    for link in root.findall("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
    for element in root.findall("joint"):
        joint = _joint(element)
        if joint.name in moving:
            continue
        r = joint.parent_from_child(posture_rad.get(joint.name, 0.0))
        rpy = np.arctan2(r[2, 1], r[2, 2]), -np.arcsin(r[2, 0]), np.arctan2(r[1, 0], r[0, 0])
        element.set("type", "fixed")
        element.findall("origin")[0].set("rpy", " ".join(map(str, rpy)))
        for unused in element.findall("axis") + element.findall("limit"):
            element.remove(unused)
    return ET.tostring(root, encoding="unicode")


def _joint(element: ET.Element) -> Joint:
    axis, limits = np.zeros(3), (0.0, 0.0)
    if element.get("type") != "fixed":
        axis = _numbers(element, "axis", "xyz")
        axis /= np.linalg.norm(axis)
        limits = float(_text(element, "limit", "lower")), float(_text(element, "limit", "upper"))
    parent, child = (_text(element, tag, "link") for tag in ("parent", "child"))
    return Joint(element.attrib["name"], parent, child, _origin(element), axis, limits)


def _origin(element: ET.Element) -> np.ndarray:
    return pose_from(_numbers(element, "origin", "xyz"), _numbers(element, "origin", "rpy"))


def _text(element: ET.Element, path: str, attribute: str) -> str:
    return element.findall(path)[0].attrib[attribute]


def _numbers(element: ET.Element, path: str, attribute: str) -> np.ndarray:
    return np.array(_text(element, path, attribute).split(), dtype=float)
