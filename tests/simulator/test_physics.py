"""What holds whatever a policy commands."""

from dataclasses import replace

import numpy as np
import pytest

from dataset.tasks.curricula import curriculum_of
from dataset.tasks.judge import mishap
from dataset.tasks.motion import ARM, FPS, HAND, ROBOT
from dataset.tasks.scenario_file import load_scenario
from simulator.scoring import score
from simulator.tabletop.demonstration import demonstrate, episode_rng, first_sound
from simulator.tabletop.world import World

STALL_N_M, FREE_RAD_S = 6.0, 63 * 2 * np.pi / 60  # of a Dynamixel MX-64


def started(scenario):
    world = World(curriculum_of(load_scenario(scenario)))
    plan = world.curriculum.samples()[0]
    first_sound(world, world.curriculum.drafts(plan, world.home_rad, np.random.default_rng(0)))
    return world


@pytest.mark.parametrize("scenario", ["colours-3", "open"])
@pytest.mark.parametrize("hold", [1, 12])
def test_wild_targets_break_no_motors_limits_and_pass_through_nothing(scenario, hold):
    world, rng = started(scenario), np.random.default_rng(hold)
    physics, arm = world.physics, len(world.embodiment.arm)
    torques, depths = [], []
    for _ in range(600 // hold):
        targets = rng.uniform(*world.embodiment.limits_rad)
        for _ in range(hold):
            world.step(targets)
            torques.append(np.abs(physics.data.qfrc_actuator[:arm]).max())
            parties = physics.model.geom_user[physics.data.contact.geom, 0]
            depths.append(physics.data.contact.dist[(parties < 4).all(1)].min(initial=0))
    steps = np.abs(np.diff(world.recording().joints_rad[:, :arm], axis=0))
    assert 0.1 < steps.max() <= FREE_RAD_S / FPS
    assert max(torques) == pytest.approx(STALL_N_M)
    assert min(depths) > -0.012


@pytest.mark.parametrize("scenario", ["colours-3", "open"])
def test_the_chest_stops_the_arm(scenario):
    world = started(scenario)
    targets = world.home_rad
    for angles in (
        [0.9, 0.5, 1.4, 0],
        [0, 0.2, 1.4, 0],
        [0, 0.2, -1.4, 0],
    ):  # round the table's edge
        targets[:4] = angles
        for _ in range(30):
            world.step(targets.copy())
    recording = world.recording()
    assert recording.contacts[-1, [HAND, ARM], ROBOT].any()
    assert np.abs(recording.sensed_rad[-1] - targets).max() > 0.3
    assert "struck" in mishap(recording.motion)


def test_objects_have_their_mass(scenario_from):
    world = started(scenario_from("objects.red.mass_kg = 0.3\nobjects.blue = {}"))
    assert sorted(world.physics.model.body_mass[-2:]) == pytest.approx([0.1, 0.3])
    world = started(
        scenario_from('base = "open"\nshapes.cube.sizes_m = [0.04]\nskills = ["touch"]')
    )
    assert world.physics.model.body_mass[-1] == pytest.approx(700 * 0.04**3)


def test_a_policy_that_strikes_the_table_fails_on_the_papers_scenario(scenario_from):
    scenario = scenario_from(
        'groups = [["red", "blue"]]\nspeeds.fast = "fast"\nverbs.push = "push"'
    )
    world = World(curriculum_of(scenario))
    (plan,) = world.curriculum.trial_plans(0, "test", 1)
    plan = replace(plan, repeat=0)
    actions = demonstrate(world, plan, episode_rng(plan, 0, stream=4)).recording.actions_rad

    def expert(then):
        return lambda seen: actions[seen.frame] if seen.frame < 50 else actions[-1] + then

    assert score(expert(0), scenario, trials=1).success == 1
    (trial,) = score(expert([0, 0.1, 0, -0.15, 0]), scenario, trials=1).trials
    assert not trial.success and trial.seen.endswith("the hand struck the table")
