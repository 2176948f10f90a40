import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nico_assets.embodiments import HAND, HOOK
from nico_assets.robot import load_robot
from simulator.tabletop.kinematics import UnreachableError, reach_of

TOOLS = {
    (embodiment, tool): f"{len(embodiment.arm)}-joints-{shape}"
    for embodiment in (HOOK, HAND)
    for shape, tool in embodiment.tools.items()
}
each_tool = pytest.mark.parametrize(("embodiment", "tool"), list(TOOLS), ids=list(TOOLS.values()))
WORKSPACE_M = [(0.31, 0.41), (-0.12, 0.12), (0.495, 0.55)]


def within(bounds):
    return st.tuples(*(st.floats(low, high) for low, high in bounds)).map(np.array)


def arm_limits_rad(embodiment):
    return np.array([load_robot().joints[name].limits_rad for name in embodiment.arm])


@each_tool
@given(st.data())
def test_position_matches_the_urdf_and_jacobian_matches_finite_differences(embodiment, tool, data):
    reach, joints = reach_of(embodiment, tool), data.draw(within(arm_limits_rad(embodiment)))
    vectors, jacobians = reach.forward(joints)
    angles = embodiment.posture_rad | dict(zip(embodiment.arm, joints, strict=True))
    pose = np.eye(4)
    for joint in load_robot().chain(tool.link):
        pose = pose @ joint.parent_from_child(angles.get(joint.name, 0.0))
    np.testing.assert_allclose(reach.position_m(joints), pose[:3] @ [*tool.point_m, 1], atol=1e-9)
    nudged = reach.forward(joints + 1e-6 * np.eye(len(joints)))[0]
    np.testing.assert_allclose(jacobians.transpose(2, 0, 1), (nudged - vectors) / 1e-6, atol=1e-5)


@each_tool
@given(st.data())
def test_the_workspace_is_reached_within_a_millimetre_and_the_limits(embodiment, tool, data):
    reach, target = reach_of(embodiment, tool), data.draw(within(WORKSPACE_M))
    path = np.linspace(target, np.add(target, [0.01, 0, -0.01]), 10)
    followed = reach.track(path, np.tile(reach.postures(target[None]), (10, 1)))
    assert np.linalg.norm(reach.position_m(followed) - path, axis=1).max() < 1e-3
    low, high = arm_limits_rad(embodiment).T
    assert (low <= followed).all() and (followed <= high).all()


@each_tool
def test_an_unreachable_target_is_an_error(embodiment, tool):
    reach, far = reach_of(embodiment, tool), np.array([[0.9, 0, 0.5]])
    for near in (reach.postures(far), np.array([embodiment.home_rad[: len(embodiment.arm)]])):
        with pytest.raises(UnreachableError, match=r"0\.900"):
            reach.track(far, near)
