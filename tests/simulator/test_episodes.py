"""What a generated episode shows, checked without the judge or the generator's own labels."""

import mujoco
import numpy as np
import pytest

from dataset.plumbing.errors import NicoError
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.listed.curriculum import PLACES_M
from dataset.tasks.motion import TABLE
from dataset.tasks.scenario_file import load_scenario
from nico_assets.embodiments import HOOK
from simulator.tabletop import demonstration
from simulator.tabletop.attempts import play
from simulator.tabletop.demonstration import check_feasible, demonstrate, episode_rng
from simulator.tabletop.posing import pose
from simulator.tabletop.world import World

LIMITS_RAD = HOOK.limits_rad
SYNONYMS = {"push": "move up", "pull": "move down", "slide": "move sideways", "red": "scarlet"}
SYNONYMS |= {"blue": "azure", "slowly": "unhurriedly", "fast": "quickly"}


def test_all_eight_sentences_agree_with_the_pixels_and_the_poses(small_corpus):
    for episode in small_corpus:
        image, positions = (
            episode.read("observation.images.eye", [0])[0],
            episode.object_poses[..., :3],
        )
        red, _, blue = image.astype(int).transpose(2, 0, 1)
        columns = {"red": np.nonzero(red - blue > 90)[1], "blue": np.nonzero(blue - red > 90)[1]}
        assert min(map(len, columns.values())) > 200  # both cubes are in view
        left_to_right = sorted(columns, key=lambda colour: columns[colour].mean())
        moves = positions[-1] - positions[0]
        still, moved = np.linalg.norm(moves, axis=1).argsort()
        assert np.linalg.norm(moves[moved]) >= 0.03 and np.linalg.norm(moves[still]) < 0.005
        dx, dy, _ = moves[moved]
        y = positions[0, :, 1]
        verb = ("push" if dx > 0 else "pull") if abs(dx) > abs(dy) else "slide"
        assert verb != "slide" or dy * y[moved] > 0
        top_m_s = 25 * np.linalg.norm(np.diff(positions[:, moved], axis=0), axis=1).max()
        words = (
            verb,
            left_to_right[int(y[moved] < y[still])],
            "fast" if top_m_s > 0.12 else "slowly",
        )
        options = [(word, SYNONYMS[word]) for word in words]
        expected = {f"{a} {b} {c}" for a in options[0] for b in options[1] for c in options[2]}
        assert set(episode.descriptions) == expected and episode.task in expected


def test_motion_is_smooth_within_limits_and_drawn_afresh(small_corpus):
    for episode in small_corpus:
        joints = episode.joints
        assert len(joints) == {"slow": 100, "fast": 50}[episode.action.speed]
        assert np.abs(np.diff(joints, axis=0)).max() <= 0.2
        assert (LIMITS_RAD[0] - 1e-3 <= joints).all() and (joints <= LIMITS_RAD[1] + 1e-3).all()
        assert np.ptp(joints, axis=0).min() > 0.1  # all five joints take part
        assert np.abs(joints[0] - HOOK.home_rad).max() < 0.03
        assert np.abs(episode.commands[:-1] - joints[1:]).max() < 0.05
    assert len({episode.joints[0].tobytes() for episode in small_corpus}) == len(small_corpus)
    assert len({episode.object_poses[0].tobytes() for episode in small_corpus}) == len(small_corpus)


def test_the_arm_passes_through_nothing(small_corpus):
    world = World(small_corpus.curriculum)
    for episode in small_corpus:
        world.reset(episode.start)
        model, data = world.physics.model, world.physics.data
        (table,) = np.flatnonzero(model.geom_user[:, 0] == TABLE)
        touched = False
        for joints, poses in zip(episode.joints, episode.object_poses, strict=True):
            data.qpos[:] = [*joints, *poses.ravel()]
            mujoco.mj_forward(model, data)
            assert data.contact.dist.min(initial=0) > -0.001
            touched |= any(table not in pair for pair in data.contact.geom)
        assert touched


def test_cubes_stay_put_unless_touched():
    world = World(curriculum_of(load_scenario("colours-3")))
    problem = pose(world, world.curriculum.plans(1)[0], np.random.default_rng(0)).problem
    (trial,) = play([world], [problem], lambda own: own[0].take(problem.start.joints_rad))
    poses = trial.recording.object_poses
    assert len(poses) == 100 and np.abs(poses - poses[0]).max() < 5e-4


def test_rejected_draws_are_redrawn_a_bounded_number_of_times(monkeypatch):
    curriculum = curriculum_of(load_scenario("colours-3"))
    plan, step_fault, calls = curriculum.plans(1)[0], demonstration.step_fault, []

    def shown():
        return demonstrate(World(curriculum), plan, episode_rng(plan, 0))

    def fail_twice(*arguments):
        calls.append(1)
        return step_fault(*arguments) if len(calls) % 3 == 0 else "a fault"

    monkeypatch.setattr(demonstration, "step_fault", fail_twice)
    first, second = shown(), shown()
    assert first.label.draws == 3
    assert (first.recording.joints_rad == second.recording.joints_rad).all()
    monkeypatch.setattr(demonstration, "step_fault", lambda *_: "a fault")
    with pytest.raises(NicoError, match=r"a fault \(60 of 60"):
        shown()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("objects.red.size_m = 0.2\nobjects.blue = {}", r"red can't be seen.*objects\.red"),
        (
            "objects.red.size_m = 0.1\nobjects.blue = {}",
            r"the robot can't .* red among.*objects\.red",
        ),
        ("camera = {width = 600, height = 20}", "can't be seen"),
    ],
)
def test_objects_out_of_reach_or_sight_are_refused(scenario_from, text, message):
    scenario = scenario_from(text)
    with pytest.raises(NicoError, match=message):
        check_feasible(World(curriculum_of(scenario)))


def test_held_out_positions_lie_outside_the_training_ones(scenario_from):
    scenario = scenario_from('groups = [["red", "blue"]]\nsplit.kind = "positions"')
    world = World(curriculum_of(scenario))
    for plan in world.curriculum.plans(2):
        start = demonstrate(world, plan, episode_rng(plan, 0)).recording.start
        offsets = start.positions_m - PLACES_M[2]
        assert set(np.abs(offsets).max(1) > scenario.variation.placement_m) == {plan.fold == 0}


@pytest.mark.parametrize("on_table", [2, 3])
@pytest.mark.parametrize(("shape", "size_m"), [("cube", 0.015), ("cylinder", 0.07)])
def test_the_smallest_and_large_objects_can_be_moved(scenario_from, on_table, shape, size_m):
    scenario = scenario_from(f"""
        on_table = {on_table}
        objects = {{red = {{shape = "{shape}", size_m = {size_m}}}, blue = {{}}, green = {{}}}}
    """)
    world = World(curriculum_of(scenario))
    for plan in world.curriculum.samples():
        poses = demonstrate(world, plan, episode_rng(plan, 0)).recording.object_poses
        assert np.linalg.norm(poses[-1, :, :2] - poses[0, :, :2], axis=1).max() >= 0.03
