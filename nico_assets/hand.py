"""The hand's pose and grip, as another way to give the motors' angles."""

import numpy as np
from scipy.spatial.transform import Rotation

from nico_assets.arm import Arm
from nico_assets.embodiments import Embodiment

POSE = ("x", "y", "z", "qw", "qx", "qy", "qz")
# Where a pose is out of reach, a radian of its turn weighs as much as this much of its place.
LEVER_M = 0.03
SETTLED_RAD = 1e-4
WEIGHTS = np.array([1, LEVER_M, LEVER_M])[:, None]


class Hand:
    """A pose is the middle of the grasp, or the hook's tip, then a quaternion, then the grip.

    The hand's z axis points up when it reaches straight down, and its x axis lies across it.
    """

    def __init__(self, embodiment: Embodiment) -> None:
        self.names = (*POSE, *embodiment.hand)
        self._arm = Arm(embodiment, embodiment.tools.get("open", embodiment.tools["hook"]))
        self._count = len(embodiment.arm)
        self._limits_rad = embodiment.limits_rad[:, : self._count]
        self._home = self._turned(np.array(embodiment.home_rad))[1]

    def poses(self, angles_rad: np.ndarray) -> np.ndarray:
        """(..., 7 + grip), for an angle (..., A) of each action."""
        position_m, turn = self._turned(angles_rad)
        # Of a turn's two quaternions, the one nearer to that at home, so that none jumps.
        turn = np.where((turn @ self._home)[..., None] < 0, -turn, turn)
        return np.concatenate([position_m, turn, angles_rad[..., self._count :]], -1)

    def angles_rad(self, pose: np.ndarray, near_rad: np.ndarray) -> np.ndarray:
        """The angles (A,) that come nearest to a pose, found from nearby ones (A,)."""
        axes = Rotation.from_quat(pose[[4, 5, 6, 3]]).as_matrix()
        wanted, arm_rad = np.array([pose[:3], -axes[:, 2], axes[:, 0]]), near_rad[: self._count]
        for _ in range(20):
            vectors, jacobians = self._arm.forward(arm_rad)
            error = (WEIGHTS * (wanted - vectors)).ravel()
            jacobian = (WEIGHTS[..., None] * jacobians).reshape(9, -1)
            # A joint that is pressed against a limit leaves the work to the others.
            pull = jacobian.T @ error
            free = np.where(pull > 0, arm_rad < self._limits_rad[1], arm_rad > self._limits_rad[0])
            damped = free * (jacobian.T @ jacobian) * free[:, None] + 1e-6 * np.eye(self._count)
            step_rad = np.linalg.solve(damped, free * pull).clip(-0.2, 0.2)
            arm_rad = (arm_rad + step_rad).clip(*self._limits_rad)
            if np.abs(step_rad).max() < SETTLED_RAD:
                break
        return np.append(arm_rad, pose[len(POSE) :])

    def _turned(self, angles_rad: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The place (..., 3) and a quaternion (..., 4)."""
        vectors = self._arm.vectors(angles_rad[..., : self._count])
        position_m, down, across = np.moveaxis(vectors, -2, 0)
        up = -down / np.linalg.norm(down, axis=-1, keepdims=True)
        axes = np.stack([across, np.cross(up, across), up], -1).reshape(-1, 3, 3)
        turn = Rotation.from_matrix(axes).as_quat(canonical=True)[:, [3, 0, 1, 2]]
        return position_m, turn.reshape(*position_m.shape[:-1], 4)
