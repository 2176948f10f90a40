"""Inverse kinematics of the left arm.

ikpy solves one anchor for each tool. Its solutions drift through the null space, so that near
targets can get far postures, which no model could learn. Every other posture is therefore the one
nearest to the anchor that does the job, and so a smooth function of its target.
"""

import io
from functools import cache

import numpy as np

from dataset.plumbing.errors import NicoError
from nico_assets.arm import Arm
from nico_assets.embodiments import Embodiment, Tool
from nico_assets.robot import FINGERTIP, load_robot, posed_urdf

TOLERANCE_M = 0.001
ANCHOR_M = np.array([0.34, 0.03, 0.51])
DOWN = np.array([0, 0, -1.0])
# What a radian costs beside a metre of position: of tilt, of twist, off the anchor, near a limit.
TILT, TWIST, ANCHORING, LIMIT = 0.005, 0.01, 0.002, 0.05
LIMIT_MARGIN_RAD = 0.05


class UnreachableError(NicoError):
    """The hand can't get to a target."""


class Reach(Arm):
    """An arm that finds its own postures."""

    def __init__(self, embodiment: Embodiment, tool: Tool) -> None:
        super().__init__(embodiment, tool)
        self.anchor_rad = self._solve_anchor()

    def postures(
        self, targets_m: np.ndarray, down: np.ndarray = DOWN, yaws_rad: np.ndarray | None = None
    ) -> np.ndarray:
        """Angles (M, N) for targets (M, 3), by Gauss-Newton. `down` (3,) and yaws (M,) give way."""
        count, (low, high) = len(targets_m), self._limits_rad
        twist = np.zeros((count, 1, 3))  # the hand's cross axis has no part along this
        if yaws_rad is not None:
            twist[:, 0, :2] = TWIST * np.column_stack([-np.sin(yaws_rad), np.cos(yaws_rad)])
        angles_rad, unit = np.tile(self.anchor_rad, (count, 1)), np.eye(len(low))
        for _ in range(40):
            vectors, jacobians = self.forward(angles_rad)
            errors = np.concatenate(
                [
                    targets_m - vectors[:, 0],
                    TILT * (down - vectors[:, 1]),
                    -(twist @ vectors[:, 2, :, None])[:, 0],
                ],
                axis=1,
            )
            rows = np.concatenate(
                [jacobians[:, 0], TILT * jacobians[:, 1], twist @ jacobians[:, 2]], axis=1
            )
            beyond = angles_rad - angles_rad.clip(low + LIMIT_MARGIN_RAD, high - LIMIT_MARGIN_RAD)
            stiffness = (
                ANCHORING**2 + LIMIT**2 * (beyond != 0) + 0.01 * np.square(errors).sum(1)[:, None]
            )
            pull = ANCHORING**2 * (self.anchor_rad - angles_rad) - LIMIT**2 * beyond
            step = np.linalg.solve(
                rows.swapaxes(1, 2) @ rows + stiffness[..., None] * unit,
                rows.swapaxes(1, 2) @ errors[..., None] + pull[..., None],
            )[..., 0]
            longest = np.abs(step).max(1, keepdims=True)
            angles_rad = angles_rad + step * 0.3 / longest.clip(0.3)
            if longest.max() < 0.003:
                break
        return angles_rad.clip(low, high)

    def track(
        self, path_m: np.ndarray, near_rad: np.ndarray, slack_m: np.ndarray | float = 0.0
    ) -> np.ndarray:
        """Angles (T, N) that follow a path (T, 3), each frame found from nearby angles (T, N).

        Where the path is out of reach, they may miss it by `slack_m` (T,) beyond the tolerance.
        """
        angles_rad = self.follow(path_m, near_rad)
        self._require_reached(angles_rad, path_m, slack_m)
        return angles_rad

    def _require_reached(
        self, angles_rad: np.ndarray, targets_m: np.ndarray, slack_m: np.ndarray | float = 0.0
    ) -> None:
        misses_m = np.linalg.norm(self.position_m(angles_rad) - targets_m, axis=-1)
        reached = misses_m < TOLERANCE_M + slack_m
        if not reached.all():
            x, y, z = targets_m[~reached][0]
            raise UnreachableError(f"the hand can't reach ({x:.3f}, {y:.3f}, {z:.3f}) m")

    def _solve_anchor(self) -> np.ndarray:
        from ikpy.chain import Chain
        from ikpy.link import URDFLink
        from scipy.spatial.transform import Rotation

        arm = self._embodiment.arm
        joints = load_robot().chain(FINGERTIP)
        links = Chain.from_urdf_file(
            io.StringIO(posed_urdf(self._embodiment.posture_rad, arm)),
            base_elements=[name for joint in joints for name in (joint.parent, joint.name)],
            active_links_mask=[False, *(joint.name in arm for joint in joints)],
            symbolic=False,
        ).links[: 1 + len(arm)]
        point_m, down = self._tool[:3, 0], self._tool[:3, 1]
        rpy_rad = Rotation.align_vectors([down], [[0, 0, 1]])[0].as_euler("xyz")
        tip = URDFLink("tool", point_m, rpy_rad, joint_type="fixed", use_symbolic_matrix=False)
        chain = Chain([*links, tip], [False, *[True] * len(arm), False])
        home_rad = [0, *self._embodiment.home_rad[: len(arm)], 0]
        solved = chain.inverse_kinematics(ANCHOR_M, DOWN, "Z", initial_position=home_rad, tol=1e-4)
        # ikpy weighs the direction as much as the point, so the point is solved once more alone.
        solved = chain.inverse_kinematics(ANCHOR_M, initial_position=solved)
        self._require_reached(solved[None, 1:-1], ANCHOR_M[None])  # ikpy misses without a word
        return solved[1:-1]


reach_of = cache(Reach)
