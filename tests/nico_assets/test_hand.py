import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nico_assets.embodiments import HAND, HOOK
from nico_assets.hand import Hand

OFFSETS = st.lists(st.floats(-0.15, 0.15), min_size=8, max_size=8).map(np.array)


@pytest.mark.parametrize("embodiment", [HOOK, HAND], ids=["hook", "hand"])
@given(OFFSETS, st.sampled_from([-1, 1]))
def test_angles_give_back_a_pose(embodiment, offsets_rad, sign):
    hand, home_rad = Hand(embodiment), np.array(embodiment.home_rad)
    pose = hand.poses((home_rad + offsets_rad[: len(home_rad)]).clip(*embodiment.limits_rad))
    asked = np.concatenate([pose[:3], sign * pose[3:7], pose[7:]])
    assert hand.poses(hand.angles_rad(asked, home_rad)) == pytest.approx(pose, abs=1e-3)


def test_a_pose_out_of_reach_gives_angles_within_limits():
    hand = Hand(HAND)
    angles_rad = hand.angles_rad(np.array([1, 0.2, 0.6, 1, 0, 0, 0, 0, 0]), np.array(HAND.home_rad))
    assert (angles_rad == angles_rad.clip(*HAND.limits_rad)).all()
    assert hand.poses(angles_rad)[0] > 0.4
