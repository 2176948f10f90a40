import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nico_assets.robot import ARM_JOINTS, FINGERTIP, SEATED_RAD, load_robot
from simulator.tabletop.kinematics import LIMITS_RAD, UnreachableError, fingertip, solve, track
from simulator.tabletop.start import HOME_RAD

ANGLES = st.tuples(*(st.floats(low, high) for low, high in LIMITS_RAD.T)).map(np.array)
DOWN = np.array([0, 0, -1.0])


@given(ANGLES)
def test_position_matches_the_urdf_and_jacobian_matches_finite_differences(joints):
    position, jacobian = fingertip(joints)
    poses = load_robot().link_poses(SEATED_RAD | dict(zip(ARM_JOINTS, joints, strict=True)))
    np.testing.assert_allclose(position, poses[FINGERTIP][:3, 3], atol=1e-9)
    nudged = fingertip(joints + 1e-6 * np.eye(5))[0]
    np.testing.assert_allclose(jacobian.T, (nudged - position) / 1e-6, atol=1e-5)


@given(st.floats(0.31, 0.41), st.floats(-0.12, 0.12), st.floats(0.495, 0.55))
def test_the_workspace_is_reached_within_a_millimetre_and_the_limits(x, y, z):
    joints = solve(np.array([x, y, z]), DOWN, HOME_RAD)
    path = np.linspace([x, y, z], [x + 0.01, y, z - 0.01], 10)
    followed = track(path, np.tile(joints, (10, 1)))
    assert np.linalg.norm(fingertip(followed)[0] - path, axis=1).max() < 1e-3
    assert (LIMITS_RAD[0] <= followed).all() and (followed <= LIMITS_RAD[1]).all()


def test_an_unreachable_target_is_an_error():
    far = np.array([0.9, 0, 0.5])
    with pytest.raises(UnreachableError, match=r"0\.900"):
        solve(far, DOWN, HOME_RAD)
    with pytest.raises(UnreachableError):
        track(far[None], HOME_RAD[None])
