"""Failures that are staged, each of a known kind."""

from dataclasses import replace

import numpy as np
import pytest

from dataset.tasks.curricula import curriculum_of
from dataset.tasks.scenario_file import load_scenario
from dataset.tasks.task import Step
from simulator.tabletop.actions import Done
from simulator.tabletop.attempts import as_the_expert, play
from simulator.tabletop.posing import pose_sentence
from simulator.tabletop.world import World

WORLD = World(curriculum_of(load_scenario("open")))


def posed(sentence):
    objects = ["red cube", "blue cube", "green cube"]
    return pose_sentence(WORLD, sentence, objects, np.random.default_rng(1))


def cause(problem, **changes):
    return play([WORLD], [problem.with_errand(**changes)], as_the_expert)[0].cause


@pytest.mark.parametrize(
    ("sentence", "asked", "expected"),
    [
        ("push the red cube", Step("push", (0,)), None),
        ("push the red cube", Step("push", (1,)), "wrong object"),
        ("push the red cube", Step("pull", (0,)), "wrong skill"),
        ("push the red cube quickly", Step("push", (0,), "slow"), "wrong skill"),
        ("put the red cube on the blue cube", Step("put-on", (0, 2)), "wrong object"),
    ],
)
def test_doing_something_else(sentence, asked, expected):
    assert cause(posed(sentence), task=(asked,)) == expected


def test_doing_it_badly():
    problem = posed("lift the red cube slowly")
    solution_rad = problem.errands[0].solution_rad
    opened = np.append(solution_rad[-1, :6], [0, 0])
    assert cause(problem, solution_rad=np.vstack([solution_rad, *[opened] * 10])) == "dropped"
    assert cause(problem, frames=len(solution_rad) - 15) == "ran out of time"
    assert cause(problem, solution_rad=solution_rad[:-30]) == "missed"
    sunk = WORLD.hand.poses(solution_rad) - np.eye(9)[2] * 0.04
    assert cause(problem, solution_rad=sunk) == "collided"
    assert play([WORLD], [problem], lambda a: a[0].take(Done("no")))[0].cause == "refused"


def test_a_later_steps_object_is_not_blamed_on_an_earlier_step():
    problem = posed("push the red cube, then pull the blue cube")
    first, second = problem.task
    assert cause(problem, task=(replace(first, skill="pull"), second)) == "wrong skill"
    assert cause(problem, task=(first, replace(second, objects=(2,)))) == "wrong object"
