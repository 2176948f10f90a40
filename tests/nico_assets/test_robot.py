import xml.etree.ElementTree as ET

import mujoco
import numpy as np
import pytest
from ikpy.chain import Chain

from nico_assets.robot import ARM_JOINTS, FINGERTIP, SEATED_RAD, load_robot, posed_urdf

ROBOT = load_robot()


def random_angles(seed):
    rng = np.random.default_rng(seed)
    return {name: rng.uniform(*joint.limits_rad) for name, joint in ROBOT.joints.items()}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_left_arm_is_within_a_millimetre_of_the_official_one(reference_data):
    path = reference_data / "nico_urdf" / "kinematics.urdf"
    official = {joint.get("name"): joint for joint in ET.parse(path).getroot().findall("joint")}
    joints = ROBOT.chain("left_index_tip")
    elements = [x for j in joints for x in (official[j.name].find("parent").get("link"), j.name)]
    chain = Chain.from_urdf_file(path, base_elements=elements, symbolic=False)
    for seed in range(50):
        angles = random_angles(seed)
        ours = ROBOT.link_poses(angles)
        theirs = chain.forward_kinematics([0, *(angles[j.name] for j in joints)], True)[1:]
        for joint, pose in zip(joints, theirs, strict=True):
            assert np.abs(ours[joint.child] - pose).max() < 1e-3
    for name in ARM_JOINTS:
        limit = official[name].find("limit")
        expected = float(limit.get("lower")), float(limit.get("upper"))
        assert ROBOT.joints[name].limits_rad == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_mujoco_reads_the_posed_urdf_as_we_do(seed):
    spec = mujoco.MjSpec.from_string(posed_urdf(SEATED_RAD, ARM_JOINTS))
    spec.compiler.fusestatic = False
    model = spec.compile()
    data, angles = mujoco.MjData(model), random_angles(seed)
    data.qpos[:] = [angles[name] for name in ARM_JOINTS]
    mujoco.mj_kinematics(model, data)
    ours = ROBOT.link_poses(SEATED_RAD | {name: angles[name] for name in ARM_JOINTS})
    for link in (FINGERTIP, "right_eye", "right_ring_tip", "left_foot"):
        np.testing.assert_allclose(data.body(link).xpos, ours[link][:3, 3], atol=1e-5)
