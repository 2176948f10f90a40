"""How the robot sits at the table: the motors that move, its hand, its home pose and its eyes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nico_assets.robot import ARM_JOINTS, FINGERTIP, SEATED_RAD, Linkage, load_robot

FINGER_JOINTS = (
    *("l_indexfingers_x", "l_indexfinger_1st_x", "l_indexfinger_2nd_x"),
    *("l_ringfingers_x", "l_ringfinger_1st_x", "l_ringfinger_2nd_x"),
)
THUMB_JOINTS = ("l_thumb_x", "l_thumb_1st_x", "l_thumb_2nd_x")


@dataclass(frozen=True, eq=False)
class Tool:
    """A point that the arm steers, and a direction that it keeps downwards as far as it can."""

    link: str
    point_m: tuple[float, float, float]
    down: tuple[float, float, float]
    lean: float = 0.0  # in radians, towards where it pushes, so that the knuckles stay behind


@dataclass(frozen=True, eq=False)
class Embodiment:
    """An action is a target for each of the arm's joints, then for each of the hand's motors."""

    arm: tuple[str, ...]
    hand: Mapping[str, tuple[str, ...]]  # the joints that each motor pulls to one angle
    posture_rad: Mapping[str, float]  # of the joints that are held
    home_rad: tuple[float, ...]
    # Sliding, spinning and rolling. The last stands in for a soft pad, whose patch resists turning.
    friction: tuple[float, float, float]
    tools: Mapping[str, Tool]  # by the shape of the hand

    @property
    def actions(self) -> tuple[str, ...]:
        return (*self.arm, *self.hand)

    @cached_property
    def joints(self) -> tuple[str, ...]:
        """Every joint that moves."""
        return (*self.arm, *(joint for joints in self.hand.values() for joint in joints))

    @cached_property
    def action_of_joint(self) -> np.ndarray:
        """(joints,): the action that drives each."""
        counts = [1] * len(self.arm) + [len(joints) for joints in self.hand.values()]
        return np.repeat(np.arange(len(counts)), counts)

    @cached_property
    def sensing(self) -> np.ndarray:
        """(joints, actions): a motor senses the mean angle of its joints."""
        driven = np.eye(len(self.actions))[self.action_of_joint]
        return driven / driven.sum(0)

    @cached_property
    def limits_rad(self) -> np.ndarray:
        """(2, actions): the lowest and the highest targets."""
        first_joints = (*self.arm, *(joints[0] for joints in self.hand.values()))
        return np.array([load_robot().joints[name].limits_rad for name in first_joints]).T

    @cached_property
    def linkage(self) -> Linkage:
        return Linkage(load_robot(), self.posture_rad, self.joints)


HOOK = Embodiment(
    arm=ARM_JOINTS,
    hand={},
    posture_rad=SEATED_RAD,
    home_rad=(-0.3, 0.05, 0.72, 1.55, 1.0),
    friction=(1, 0.005, 0.03),
    tools=dict.fromkeys(("point", "hook"), Tool(FINGERTIP, (0, 0, 0), (0, 0, 1), lean=0.27)),
)
"""The paper's: five joints, and a hand that is held as a hook."""

HAND = Embodiment(
    arm=(*ARM_JOINTS, "l_wrist_x"),
    hand={"l_fingers": FINGER_JOINTS, "l_thumb": THUMB_JOINTS},
    # The head turns to the middle of what the left arm can reach.
    posture_rad=SEATED_RAD | {"head_y": 0.98, "head_z": 0.2},
    home_rad=(-0.25, 0.1, 1.05, 1.55, 0.55, -0.8, -0.1, -0.3),
    friction=(1.4, 0.005, 0.012),
    tools={
        "point": Tool("left_palm", (-0.012, 0.0417, 0.0786), (0.1, 0.641, 0.761), lean=0.3),
        "hook": Tool("left_palm", (-0.01, 0.0528, 0.0603), (0.1, 0.73, 0.676), lean=0.3),
        **dict.fromkeys(
            ("open", "closed"), Tool("left_palm", (-0.018, 0.053, 0.039), (0, 0.896, 0.445))
        ),
    },
)
"""The open table's: six joints, the fingers and the thumb."""
