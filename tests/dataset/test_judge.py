import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset.tasks.curricula import curriculum_of
from dataset.tasks.judge import judge
from dataset.tasks.layout import standing_pose
from dataset.tasks.listed.patterns import Pattern
from dataset.tasks.motion import PARTIES, TABLE, Motion
from dataset.tasks.scenario_file import load_scenario
from dataset.tasks.sighting import sight
from dataset.tasks.task import Step

PAPER = curriculum_of(load_scenario("colours-3"))
NAMES = ("red", "blue")


def motion(place, move_m, speed_m_s, wait=5, frames=200):
    """Two cubes, of which one moves in a straight line."""
    poses = np.tile([[0.35, y, 0.5, 1, 0, 0, 0] for y in (0.07, -0.07)], (frames, 1, 1))
    share = ((np.arange(frames) - wait) / 25 * speed_m_s / np.linalg.norm(move_m)).clip(0, 1)
    poses[:, place, :3] += share[:, None] * move_m
    contacts = np.zeros((frames, *[len(PARTIES) + len(NAMES)] * 2), bool)
    return Motion([PAPER.models[name] for name in NAMES], poses, contacts)


def credited(moved):
    """Each verb, place and speed that the judge would accept."""
    patterns = [
        Pattern(NAMES, place, verb, speed)
        for place in range(len(NAMES))
        for verb in PAPER.scenario.verbs
        for speed in PAPER.scenario.speeds
    ]
    return [p.action for p in patterns if judge((p.step,), PAPER.skills, moved).success]


@given(
    st.integers(0, 1),
    st.sampled_from(["push", "pull", "slide"]),
    st.floats(0.031, 0.12),
    st.sampled_from([(0.04, "slow"), (0.07, "slow"), (0.095, None), (0.12, "fast"), (0.3, "fast")]),
    st.integers(0, 60),
)
def test_the_verdict_depends_on_the_motion_and_not_on_waiting(place, verb, distance, speed, wait):
    heading = {"push": [1, 0, 0], "pull": [-1, 0, 0], "slide": [0, 1 - 2 * place, 0]}[verb]
    moved = motion(place, np.multiply(heading, distance), speed[0], wait)
    seen = sight(PAPER, moved)
    assert (seen.object, seen.verb, seen.speed) == (NAMES[place], verb, speed[1])
    assert not seen.others_disturbed
    assert credited(moved) == ([(verb, place, speed[1])] if speed[1] else [])


@pytest.mark.parametrize("move", [(0.029, 0, 0), (0.05, 0.04, 0), (0, -0.05, 0), (0.05, 0, 0.02)])
def test_short_diagonal_inward_and_rising_moves_have_no_verb(move):
    moved = motion(0, np.array(move), 0.06)
    assert sight(PAPER, moved).verb is None and not credited(moved)


def test_another_object_is_disturbed_even_if_it_comes_back():
    clean, disturbed = (motion(0, np.array([0.05, 0, 0]), 0.06) for _ in range(2))
    disturbed.poses[20:30, 1, 0] += 0.006
    assert credited(clean) == [("push", 0, "slow")]
    assert not credited(disturbed) and sight(PAPER, disturbed).others_disturbed


@pytest.mark.parametrize(
    ("far_m", "high_m", "reason"), [(0.05, 0, None), (0.2, 0, "over 15"), (0.05, 0.1, "lifted")]
)
def test_what_is_carried_or_flung_is_not_toppled(far_m, high_m, reason):
    table = curriculum_of(load_scenario("open"))
    body, share = table.caster.bodies("red", "cylinder")[2], np.linspace(0, 1.5, 30).clip(0, 1)
    poses = np.tile(standing_pose(body.solid, np.array([0.3, 0.1]), 0), (30, 1, 1))
    poses[:, 0, 1] -= far_m * share
    poses[:, 0, 2] += high_m * np.sin(np.pi * share) - 0.0155 * share
    poses[:, 0, 3], poses[:, 0, 4] = np.cos(share * np.pi / 4), np.sin(share * np.pi / 4)
    contacts = np.zeros((30, *[len(PARTIES) + 1] * 2), bool)
    contacts[:, -1, TABLE] = contacts[:, TABLE, -1] = True
    verdict = judge((Step("topple", (0,)),), table.skills, Motion([body], poses, contacts))
    assert reason in str(verdict.reason) if reason else verdict.success
