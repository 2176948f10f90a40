"""The robot's description, read from its URDF. Axes: x forward, y left, z up, in metres."""

import xml.etree.ElementTree as ET
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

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
    torque_n_m: float  # at stall
    speed_rad_s: float  # without load

    def parent_from_child(self, angle_rad: float) -> np.ndarray:
        """The child's pose (4, 4) at an angle."""
        turn = np.eye(4)
        turn[:3, :3] = Rotation.from_rotvec(self.axis * angle_rad).as_matrix()
        return self.parent_from_joint @ turn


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

    def link_poses(self, posture_rad: Mapping[str, float]) -> dict[str, np.ndarray]:
        """World-from-link (4, 4) in a posture."""
        return Linkage(self, posture_rad, moving=()).link_poses(np.empty(0))

    def chain(self, link: str) -> list[Joint]:
        """The joints from the torso out to `link`."""
        for joint in self.joints.values():
            if joint.child == link:
                return [*self.chain(joint.parent), joint]
        return []


class Linkage:
    """Forward kinematics of the robot with some joints moving, and the others held in a posture.

    The moving joints are given parents first. Held ones are folded into constant offsets.
    """

    def __init__(
        self, robot: Robot, posture_rad: Mapping[str, float], moving: Sequence[str]
    ) -> None:
        self.mounts = {"torso": (-1, np.eye(4))}  # a link's moving joint, and its offset from that
        mounted = {}
        for name, joint in robot.joints.items():
            carrier, offset = self.mounts[joint.parent]
            if name in moving:
                mounted[name] = carrier, offset @ joint.parent_from_joint
                self.mounts[joint.child] = moving.index(name), np.eye(4)
            else:
                held = joint.parent_from_child(posture_rad.get(name, 0.0))
                self.mounts[joint.child] = carrier, offset @ held
        self._parents = [mounted[name][0] for name in moving]
        carried = [mount for mount in self.mounts.values() if mount[0] >= 0]
        self._carriers = np.array([carrier for carrier, _ in carried], int)
        self._offsets = np.reshape([offset for _, offset in carried], (-1, 4, 4))
        self.axes = np.array([robot.joints[name].axis for name in moving]).reshape(-1, 3)
        # Rodrigues: a turn is I + K² + K sin θ - K² cos θ, where K is the axis's cross product.
        cross = np.zeros((len(moving), 4, 4))
        cross[:, :3, :3] = np.cross(np.eye(3), self.axes[:, None])
        terms = np.array([np.eye(4) + cross @ cross, cross, -cross @ cross])
        self._terms = np.reshape([mounted[name][1] for name in moving], (-1, 4, 4)) @ terms

    def joint_poses(self, angles_rad: np.ndarray) -> np.ndarray:
        """World-from-joint (..., N, 4, 4) of the first N moving joints, at angles (..., N)."""
        count, angles = angles_rad.shape[-1], np.asarray(angles_rad, float)[..., None, None]
        fixed, by_sine, by_cosine = self._terms[:, :count]
        poses = fixed + np.sin(angles) * by_sine + np.cos(angles) * by_cosine
        for number, carrier in enumerate(self._parents[:count]):
            if carrier >= 0:
                poses[..., number, :, :] = poses[..., carrier, :, :] @ poses[..., number, :, :]
        return poses

    def link_poses(self, angles_rad: np.ndarray) -> dict[str, np.ndarray]:
        """World-from-link at angles (..., N): (..., 4, 4), or (4, 4) for a link that is held."""
        moving = iter(np.moveaxis(self.moving_link_poses(angles_rad), -3, 0))
        return {
            link: offset if carrier < 0 else next(moving)
            for link, (carrier, offset) in self.mounts.items()
        }

    def moving_link_poses(self, angles_rad: np.ndarray) -> np.ndarray:
        """(..., L, 4, 4): those of `link_poses` that are not held, in its order."""
        return self.joint_poses(angles_rad)[..., self._carriers, :, :] @ self._offsets


def pose_from(position_m: np.ndarray, rpy_rad: np.ndarray) -> np.ndarray:
    """A pose (4, 4) from a position (3,) and roll, pitch and yaw (3,), as URDF defines them."""
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_euler("xyz", rpy_rad).as_matrix(), position_m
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
        held = joint.parent_from_child(posture_rad.get(joint.name, 0.0))
        rpy = Rotation.from_matrix(held[:3, :3]).as_euler("xyz")
        element.set("type", "fixed")
        element.findall("origin")[0].set("rpy", " ".join(map(str, rpy)))
        for unused in element.findall("axis") + element.findall("limit"):
            element.remove(unused)
    return ET.tostring(root, encoding="unicode")


def _joint(element: ET.Element) -> Joint:
    axis, limits = np.zeros(3), dict.fromkeys(("lower", "upper", "effort", "velocity"), 0.0)
    if element.get("type") != "fixed":
        axis = _numbers(element, "axis", "xyz")
        axis /= np.linalg.norm(axis)
        limits = {key: float(_text(element, "limit", key)) for key in limits}
    return Joint(
        name=element.attrib["name"],
        parent=_text(element, "parent", "link"),
        child=_text(element, "child", "link"),
        parent_from_joint=_origin(element),
        axis=axis,
        limits_rad=(limits["lower"], limits["upper"]),
        torque_n_m=limits["effort"],
        speed_rad_s=limits["velocity"],
    )


def _origin(element: ET.Element) -> np.ndarray:
    return pose_from(_numbers(element, "origin", "xyz"), _numbers(element, "origin", "rpy"))


def _text(element: ET.Element, path: str, attribute: str) -> str:
    return element.findall(path)[0].attrib[attribute]


def _numbers(element: ET.Element, path: str, attribute: str) -> np.ndarray:
    return np.array(_text(element, path, attribute).split(), dtype=float)
