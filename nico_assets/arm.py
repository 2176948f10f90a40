"""Where a point of the left hand is, and how to steer it from a nearby posture."""

import numpy as np

from nico_assets.embodiments import Embodiment, Tool

PRECISION_M = 0.0001
ELBOW_OUT_RAD = 0.25  # the least spread of the arm, which keeps the elbow off the chest


class Arm:
    """The kinematics of one tool. Angles are those of the arm's N joints."""

    def __init__(self, embodiment: Embodiment, tool: Tool) -> None:
        self._embodiment, self._linkage = embodiment, embodiment.linkage
        self._limits_rad = embodiment.limits_rad[:, : len(embodiment.arm)].copy()
        self._limits_rad[0, embodiment.arm.index("l_arm_x")] = ELBOW_OUT_RAD
        _, offset = self._linkage.mounts[tool.link]
        # Columns, in the last joint's frame: the point, the way down, and an axis across the hand.
        local = np.array([[*tool.point_m, 1], [*tool.down, 0], [1, 0, 0, 0]]).T
        self._tool = offset @ local

    def forward(self, angles_rad: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The point, way down and cross axis (..., 3, 3) at angles (..., N), as rows, and their
        Jacobians (..., 3, 3, N)."""
        joints = self._linkage.joint_poses(angles_rad)
        vectors = self._carried(joints)
        axes = (joints[..., :3, :3] @ self._linkage.axes[: joints.shape[-3], :, None])[..., 0]
        levers = np.repeat(vectors[..., None, :], joints.shape[-3], axis=-2)
        levers[..., 0, :, :] -= joints[..., :3, 3]
        return vectors, np.cross(axes[..., None, :, :], levers).swapaxes(-1, -2)

    def vectors(self, angles_rad: np.ndarray) -> np.ndarray:
        """As `forward`, without the Jacobians."""
        return self._carried(self._linkage.joint_poses(angles_rad))

    def position_m(self, angles_rad: np.ndarray) -> np.ndarray:
        """The tool's point (..., 3)."""
        return self.vectors(angles_rad)[..., 0, :]

    def yaw_rad(self, angles_rad: np.ndarray) -> np.ndarray:
        """The hand's turn about the vertical (...)."""
        across = self.vectors(angles_rad)[..., 2, :]
        return np.arctan2(across[..., 1], across[..., 0])

    def yaw_jacobian(self, angles_rad: np.ndarray) -> np.ndarray:
        """(..., N): how fast each joint turns the hand about the vertical."""
        vectors, jacobians = self.forward(angles_rad)
        x, y = vectors[..., 2, :1], vectors[..., 2, 1:2]
        return (x * jacobians[..., 2, 1, :] - y * jacobians[..., 2, 0, :]) / (x**2 + y**2)

    def follow(self, path_m: np.ndarray, near_rad: np.ndarray) -> np.ndarray:
        """Angles (T, N) that come nearest to a path (T, 3), found from nearby ones (T, N)."""
        low, high = self._limits_rad
        angles_rad = near_rad.clip(low, high)
        for _ in range(20):
            vectors, jacobians = self.forward(angles_rad)
            error, jacobian = path_m - vectors[:, 0], jacobians[:, 0]
            if np.abs(error).max() < PRECISION_M:
                break
            # A joint gives way to the others as it nears a limit.
            room = np.minimum(angles_rad - low, high - angles_rad)
            weighted = jacobian.swapaxes(1, 2) * (room / 0.1).clip(0.01, 1)[..., None]
            damped = jacobian @ weighted + 1e-5 * np.eye(3)
            step = (weighted @ np.linalg.solve(damped, error[..., None]))[..., 0]
            angles_rad = (angles_rad + step.clip(-0.2, 0.2)).clip(low, high)
        return angles_rad

    def _carried(self, joint_poses: np.ndarray) -> np.ndarray:
        return (joint_poses[..., -1, :3, :] @ self._tool).swapaxes(-1, -2)
