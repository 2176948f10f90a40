"""Inverse kinematics of the left arm: ikpy for via poses, damped least squares between them."""

import io
from functools import cache
from typing import Any

import numpy as np

from dataset.plumbing.errors import NicoError
from nico_assets.robot import ARM_JOINTS, FINGERTIP, SEATED_RAD, load_robot, posed_urdf, turn

TOLERANCE_M = 0.001
LIMITS_RAD = np.array([load_robot().joints[name].limits_rad for name in ARM_JOINTS]).T  # (2, 5)


class UnreachableError(NicoError):
    """The fingertip can't get to a target."""


def fingertip(joints_rad: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The fingertip's position (..., 3) and its Jacobian (..., 3, 5) at angles (..., 5)."""
    *links, last = _links()
    pose, origins, axes = np.eye(4), [], []
    for i, (offset, axis) in enumerate(links):
        pose = pose @ offset @ turn(axis, joints_rad[..., i])
        origins.append(pose[..., :3, 3])
        axes.append(pose[..., :3, :3] @ axis)
    position = (pose @ last[0])[..., :3, 3]
    levers = position[..., None] - np.stack(origins, -1)
    return position, np.cross(np.stack(axes, -1), levers, axis=-2)


def solve(target_m: np.ndarray, pointing: np.ndarray, start_rad: np.ndarray) -> np.ndarray:
    """Angles (5,) that put the fingertip at a target, with the fingers along `pointing`.

    The direction is what makes the wrist take part. It gives way where the limits forbid it.
    """
    chain = _chain()
    angles = chain.active_to_full(start_rad, np.zeros(len(chain.links)))
    direction = pointing / np.linalg.norm(pointing)
    angles = chain.inverse_kinematics(target_m, direction, "Z", initial_position=angles, tol=1e-4)
    if _missed(fingertip(chain.active_from_full(angles))[0], target_m).any():
        angles = chain.inverse_kinematics(target_m, initial_position=angles)
    joints_rad = chain.active_from_full(angles)
    _require_reached(joints_rad, target_m)  # ikpy returns its best effort without a word
    return joints_rad


def track(path_m: np.ndarray, near_rad: np.ndarray) -> np.ndarray:
    """Angles (T, 5) that follow a path (T, 3), each frame found from nearby angles (T, 5)."""
    joints_rad = near_rad.clip(*LIMITS_RAD)
    for _ in range(20):
        position, jacobian = fingertip(joints_rad)
        error = path_m - position
        if np.abs(error).max() < TOLERANCE_M / 20:
            break
        # A joint gives way to the others as it nears a limit.
        room = np.minimum(joints_rad - LIMITS_RAD[0], LIMITS_RAD[1] - joints_rad)
        weighted = jacobian.swapaxes(1, 2) * (room / 0.1).clip(0.01, 1)[..., None]
        step = weighted @ np.linalg.solve(jacobian @ weighted + 1e-5 * np.eye(3), error[..., None])
        joints_rad = (joints_rad + step[..., 0].clip(-0.2, 0.2)).clip(*LIMITS_RAD)
    _require_reached(joints_rad, path_m)
    return joints_rad


def _missed(position_m: np.ndarray, target_m: np.ndarray) -> np.ndarray:
    return ~(np.linalg.norm(position_m - target_m, axis=-1) < TOLERANCE_M)


def _require_reached(joints_rad: np.ndarray, target_m: np.ndarray) -> None:
    missed = _missed(fingertip(joints_rad)[0], target_m)
    if missed.any():
        x, y, z = target_m[missed][0]
        raise UnreachableError(f"the hand can't reach ({x:.3f}, {y:.3f}, {z:.3f}) m")


@cache
def _links() -> list[tuple[np.ndarray, np.ndarray]]:
    """Each moving joint's offset from the last and its axis, then the offset to the fingertip."""
    links, offset = [], np.eye(4)
    for joint in load_robot().chain(FINGERTIP):
        offset = offset @ joint.parent_from_child(SEATED_RAD.get(joint.name, 0.0))
        if joint.name in ARM_JOINTS or joint.child == FINGERTIP:
            links.append((offset, joint.axis))
            offset = np.eye(4)
    return links


@cache
def _chain() -> Any:
    from ikpy.chain import Chain

    joints = load_robot().chain(FINGERTIP)
    return Chain.from_urdf_file(
        io.StringIO(posed_urdf(SEATED_RAD, ARM_JOINTS)),
        base_elements=[name for joint in joints for name in (joint.parent, joint.name)],
        active_links_mask=[False, *(joint.name in ARM_JOINTS for joint in joints)],
        symbolic=False,
    )
