"""Tasks of several steps, judged on motions that are made up stroke by stroke."""

import numpy as np
import pytest

from dataset.tasks.curricula import curriculum_of
from dataset.tasks.judge import judge
from dataset.tasks.layout import standing_pose
from dataset.tasks.motion import HAND, PARTIES, TABLE, Motion
from dataset.tasks.scenario_file import load_scenario
from dataset.tasks.task import Step

OPEN = curriculum_of(load_scenario("open"))
BODIES = [OPEN.caster.bodies(colour, "cube")[1] for colour in ("red", "blue")]
RED, BLUE = 0, 1
PUSH_RED, PULL_RED = Step("push", (RED,)), Step("pull", (RED,))
TOUCH_RED, TOUCH_BLUE = Step("touch", (RED,)), Step("touch", (BLUE,))


def motion_of(*strokes):
    """In each stroke the hand takes an object so many centimetres away and left, and lets go."""
    places_m = np.array([[0.28, 0.1], [0.3, -0.05]])
    start = [standing_pose(b.solid, place, 0) for b, place in zip(BODIES, places_m, strict=True)]
    frames, first = 5 + 15 * len(strokes), len(PARTIES)
    poses = np.tile(start, (frames, 1, 1))
    contacts = np.zeros((frames, first + 2, first + 2), bool)
    contacts[:, first:, TABLE] = True
    for count, (number, *shift_cm) in enumerate(strokes):
        begin = 5 + 15 * count
        share = ((np.arange(frames) - begin) / 9).clip(0, 1)
        poses[:, number, :2] += share[:, None] * shift_cm / 100
        contacts[begin : begin + 10, first + number, HAND] = True
    return Motion(BODIES, poses, contacts | contacts.swapaxes(1, 2))


@pytest.mark.parametrize(
    ("task", "strokes"),
    [
        ((PUSH_RED, TOUCH_BLUE), [(RED, 2, 0), (RED, 2, 0), (BLUE, 0, 0)]),
        ((PUSH_RED, TOUCH_BLUE), [(RED, 4, 0), (RED, 2, 0), (BLUE, 0, 0)]),
        ((TOUCH_RED, TOUCH_BLUE), [(RED, 0, 0), (RED, 0, 0), (BLUE, 0, 0)]),
        ((PUSH_RED, PULL_RED), [(RED, 4, 0), (RED, 4, 0), (RED, -4, 0)]),
    ],
)
def test_a_step_may_be_done_in_two_goes(task, strokes):
    assert judge(task, OPEN.skills, motion_of(*strokes)).reason is None


@pytest.mark.parametrize(
    ("task", "strokes", "reason"),
    [
        (
            (PUSH_RED, TOUCH_BLUE),
            [(RED, 0, 0), (RED, 2, 0), (BLUE, 0, 0)],
            "step 1: red cube moved 2.0 cm",
        ),
        (
            (PUSH_RED, TOUCH_BLUE),
            [(RED, 4, 0), (RED, 2, 0), (BLUE, 1, 0)],
            "step 2: blue cube moved 1.0 cm",
        ),
        ((PUSH_RED, PULL_RED), [(RED, 6, 0), (RED, -2, 0)], "step 2: red cube moved 2.0 cm"),
        ((PUSH_RED, TOUCH_BLUE), [(RED, -0.001, 5), (BLUE, 0, 0)], "step 1: red cube moved 0.0 cm"),
        ((TOUCH_BLUE, PUSH_RED), [(RED, 5, 0), (BLUE, 0, 0)], "step 1: red cube was moved, and"),
    ],
)
def test_a_failure_is_told_by_what_was_done_for_that_step(task, strokes, reason):
    assert judge(task, OPEN.skills, motion_of(*strokes)).reason.startswith(reason)
