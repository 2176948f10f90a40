"""Every built-in skill, carried out by the expert in physics, and attempts to cheat at some."""

from dataclasses import replace

import numpy as np
import pytest

from dataset.skills import AWAY, LEFT, UP, Move, grasp, let_go, shove
from dataset.skills.library import BUILT_IN
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.judge import judge
from dataset.tasks.layout import TABLE_HEIGHT_M, Thing, standing_pose
from dataset.tasks.scenario_file import load_scenario
from dataset.tasks.sections import Variation
from dataset.tasks.sighting import achieved
from dataset.tasks.task import Step
from dataset.tasks.variation import draw_start
from simulator.checking import check_skills
from simulator.tabletop.demonstration import demonstrate, episode_rng
from simulator.tabletop.expert import Expert, Job
from simulator.tabletop.kinematics import reach_of
from simulator.tabletop.world import World

HEADINGS = {"push": AWAY, "pull": -AWAY, "slide-left": LEFT, "slide-right": -LEFT}


@pytest.fixture(scope="module")
def world():
    return World(curriculum_of(load_scenario("open")))


def truly_done(step, recording):
    """The skills' table in the docs, from raw poses and without the project's judges."""
    poses, bodies = recording.object_poses, recording.start.bodies
    own, solid = poses[:, step.objects[0]], bodies[step.objects[0]].solid
    shift, rise = own[-1, :3] - own[0, :3], own[:, 2] - own[0, 2]
    up = 1 - 2 * (own[:, 4] ** 2 + own[:, 5] ** 2)
    slid = rise.max() < 0.01 and up.min() > 0.9
    yaws = np.unwrap(2 * np.arctan2(own[:, 6], own[:, 3]))
    turned = np.degrees(yaws[-1] - yaws[0])
    other, theirs = poses[-1, step.objects[-1], :3], bodies[step.objects[-1]].solid
    offset, radii = own[-1, :3] - other, solid.radius_m + theirs.radius_m
    apart = np.linalg.norm(offset[:2])
    side = {"left": LEFT, "right": -LEFT, "front": -AWAY, "behind": AWAY}.get(step.variant, UP)
    if step.skill in HEADINGS:
        return slid and 0.026 < shift @ HEADINGS[step.skill] < 0.15
    return {
        "push-to": slid and apart < radii + 0.027 and np.linalg.norm(shift) > 0.008,
        "touch": np.abs(own[:, :3] - own[0, :3]).max() < 0.005,
        "turn-left": turned > 29 and np.linalg.norm(shift) < 0.026,
        "turn-right": turned < -29 and np.linalg.norm(shift) < 0.026,
        "topple": abs(up[-1]) < 0.35 and rise[-1] < -0.005,
        "lift": rise[-1] >= 0.04,
        "put-on": rise[-1] > theirs.size_m[2] - 0.018 and apart < theirs.radius_m,
        "put-in": theirs.kind == "bowl" and apart < theirs.radius_m and rise[-1] < 0.025,
        "put-beside": rise.max() > 0.01 > rise[-1] and offset @ side > 0.75 * apart,
    }[step.skill]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_skill_is_deterministic_passes_and_is_taken_for_no_other(world, name):
    for plan in world.curriculum.plans_of(name, 6):
        shown = demonstrate(world, plan, episode_rng(plan, 0))
        (step,), recording = shown.label.steps, shown.recording
        again = demonstrate(World(world.curriculum), plan, episode_rng(plan, 0))
        np.testing.assert_array_equal(again.recording.object_poses, recording.object_poses)
        assert again.label.descriptions == shown.label.descriptions
        assert step.skill == name and judge((step,), BUILT_IN, recording.motion).success
        for track in recording.motion.tracks:
            credited = list(achieved(world.curriculum, track))
            assert bool(credited) == (track.number == step.objects[0])
            assert all(truly_done(done, recording) for done in credited)
            assert {done.skill for done in credited} <= {name, "push-to", *HEADINGS}


def test_the_expert_passes_most_first_draws_of_each_skill():
    reports = check_skills(draws=20)
    assert len(reports) == 13
    assert {name: report.problems for name, report in reports.items() if report.problems} == {}
    assert min(report.first_draw_success for report in reports.values()) >= 0.7


@pytest.mark.parametrize("hand", ["point", "hook", "open"])
@pytest.mark.parametrize("height_m", [0.02, 0.06])
def test_postures_are_a_smooth_function_of_the_place(world, hand, height_m):
    x, y = np.meshgrid(np.arange(0.255, 0.406, 0.01), np.arange(-0.085, 0.166, 0.01))
    targets_m = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, TABLE_HEIGHT_M + height_m)])
    reach = reach_of(world.embodiment, world.embodiment.tools[hand])
    angles = reach.track(targets_m, reach.postures(targets_m)).reshape(*x.shape, -1)
    assert max(np.abs(np.diff(angles, axis=axis)).max() for axis in (0, 1)) < 0.2
    assert np.ptp(angles, axis=(0, 1)).max() > 0.8


def lay(world, *things):
    """Objects given as a shape, the number of its size, x and y."""
    layout = []
    for colour, (shape, size, *place_m) in zip(["red", "blue", "green"], things, strict=False):
        body = world.curriculum.caster.bodies(colour, shape)[size]
        layout.append(Thing(body, standing_pose(body.solid, np.array(place_m), 0)))
    world.reset(draw_start(Variation(), layout, world.home_rad, np.random.default_rng(0)))
    return layout


def act(world, *ways):
    """Carry out ways, each an object's number and the moves, and give what the judge reads."""
    expert = Expert(
        world.embodiment, world.start.joints_rad, world.layout, np.random.default_rng(0)
    )
    for number, moves in ways:
        for targets_rad in expert.perform(Job(moves, number, "fast", leaves=True)):
            world.step(targets_rad)
    return world.recording().motion


def carried(thing, *shifts_m):
    return [*grasp(thing), *(Move("closed", object_m=thing.position_m + s) for s in shifts_m)]


CHEATS = {
    "red cylinder tipped over": lambda t: [
        shove(t, AWAY, 0.04, height_m=0.055)[0],
        Move("point", t.at_height(0.068) + 0.02 * AWAY),
    ],
    r"red cylinder was lifted": lambda t: [
        *carried(t, 0.05 * UP, 0.05 * (UP + AWAY), 0.05 * AWAY),
        let_go(t),
    ],
    "the hand struck the table": lambda t: [
        Move("point", t.at_height(0.002) - 0.05 * AWAY),
        *shove(t, AWAY, 0.05),
    ],
    "which is over 15": lambda t: shove(t, -LEFT, 0.19),
}


@pytest.mark.parametrize("reason", CHEATS)
def test_what_is_no_push_fails_with_its_reason(world, reason):
    size = 2 if "tipped" in reason else 1
    thing, _ = lay(world, ("cylinder", size, 0.3, 0.15), ("cube", 0, 0.42, -0.07))
    motion = act(world, (0, CHEATS[reason](thing)))
    assert reason in judge((Step("push", (0,)),), BUILT_IN, motion).reason


def test_steps_count_only_in_their_order_and_on_their_objects(world):
    red, blue, _ = lay(world, ("cube", 1, 0.3, 0.1), ("cube", 1, 0.3, 0), ("bowl", 0, 0.4, -0.08))
    motion = act(world, (0, shove(red, AWAY, 0.05)), (1, shove(blue, AWAY, 0.05)))
    first, second = Step("push", (0,), "fast"), Step("push", (1,))

    def outcome(*task):
        verdict = judge(task, BUILT_IN, motion)
        return verdict.steps_done, verdict.reason

    assert outcome(first, second) == (2, None)
    assert outcome(second, first) == (0, "step 1: red cube was moved, and not blue cube")
    assert outcome(first, second, Step("touch", (2,))) == (
        2,
        "step 3: the hand never touched green bowl",
    )
    assert "blue cube was disturbed" in outcome(first)[1]
    assert "which is not slow" in outcome(replace(first, speed="slow"), second)[1]


def test_touching_everything_and_putting_back_are_not_credited(world):
    red, blue = lay(world, ("cube", 1, 0.33, 0.08), ("cube", 1, 0.33, -0.01))
    taps = [
        (n, [Move("point", t.at_height(t.top_m + 0.006))] * 2) for n, t in enumerate([red, blue])
    ]
    assert (
        "touched blue cube too" in judge((Step("touch", (0,)),), BUILT_IN, act(world, *taps)).reason
    )
    world.reset(world.start)
    motion = act(world, (0, [*carried(red, 0.06 * UP, 0.002 * UP), let_go(red)]))
    beside, lift = Step("put-beside", (0, 1), variant="left"), Step("lift", (0,))
    assert "put back where it was" in judge((beside,), BUILT_IN, motion).reason
    assert "put down again" in judge((lift,), BUILT_IN, motion).reason


def test_an_object_pushed_over_the_edge_falls_and_fails_any_skill(world):
    red, _ = lay(world, ("cube", 0, 0.215, 0.2), ("cube", 0, 0.38, -0.07))
    motion = act(world, (0, shove(red, -AWAY, 0.042, hand="hook")))
    assert motion.poses[-1, 0, 2] < TABLE_HEIGHT_M - 0.1
    assert judge((Step("pull", (0,)),), BUILT_IN, motion).reason == "red cube left the table"
