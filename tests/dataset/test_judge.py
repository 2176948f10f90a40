import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset.tasks.judge import judge
from dataset.tasks.listed.patterns import Pattern


def motion(place, move_m, speed_m_s, wait=5, frames=200):
    """Two objects, of which one moves in a straight line."""
    positions = np.tile([[0.35, 0.07, 0.5], [0.35, -0.07, 0.5]], (frames, 1, 1))
    share = ((np.arange(frames) - wait) / 25 * speed_m_s / np.linalg.norm(move_m)).clip(0, 1)
    positions[:, place] += share[:, None] * move_m
    return positions


@given(
    st.integers(0, 1),
    st.sampled_from(["push", "pull", "slide"]),
    st.floats(0.031, 0.12),
    st.sampled_from([(0.04, "slow"), (0.07, "slow"), (0.095, None), (0.12, "fast"), (0.3, "fast")]),
    st.integers(0, 60),
)
def test_the_verdict_depends_on_the_motion_and_not_on_waiting(place, verb, distance, speed, wait):
    heading = {"push": [1, 0, 0], "pull": [-1, 0, 0], "slide": [0, 1 - 2 * place, 0]}[verb]
    verdict = judge(motion(place, np.multiply(heading, distance), speed[0], wait))
    assert (verdict.target, verdict.verb, verdict.speed) == (place, verb, speed[1])
    assert not verdict.disturbed


@pytest.mark.parametrize("move", [(0.029, 0, 0), (0.05, 0.04, 0), (0, -0.05, 0), (0.05, 0, 0.02)])
def test_short_diagonal_inward_and_rising_moves_have_no_verb(move):
    assert judge(motion(0, np.array(move), 0.06)).verb is None


def test_another_object_is_disturbed_even_if_it_comes_back():
    positions, pattern = (
        motion(0, np.array([0.05, 0, 0]), 0.06),
        Pattern(("a", "b"), 0, "push", "slow"),
    )
    assert judge(positions).confirms(pattern)
    positions[20:30, 1, 0] += 0.006
    assert not judge(positions).confirms(pattern)
