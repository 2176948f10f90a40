"""Each axis changes the one thing that it says, and the expert solves it."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from dataset.plumbing.errors import NicoError
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.layout import TABLE_SRGB
from dataset.tasks.sampled.folds import FoldKey
from dataset.tasks.scenario_file import load_scenario
from dataset.tasks.variation import SKY, SUN
from simulator.benchmark.suite import AXES, Suite, staged
from simulator.tabletop.actions import Done
from simulator.tabletop.attempts import as_the_expert, play
from simulator.tabletop.world import World

OPEN, FOLD, NUMBERS = load_scenario("open"), 2, range(5)


@pytest.fixture(scope="module")
def suite():
    return Suite(OPEN, FOLD)


@pytest.fixture(scope="module")
def problems(suite):
    return {axis: [suite.problem(axis, number, 0) for number in NUMBERS] for axis in AXES}


def played(problem, answer=as_the_expert):
    return play([World(curriculum_of(staged(OPEN)))], [problem], answer)[0]


def changed(one, other):
    first, second = (asdict(replace(own.start, bodies=())) for own in (one, other))
    found = {key for key in first if not np.array_equal(first[key], second[key])}
    return found | ({"instruction"} if one.instruction != other.instruction else set())


@pytest.mark.parametrize("axis", AXES)
def test_the_expert_solves_it_and_standing_still_does_not(problems, axis):
    for problem in problems[axis]:
        assert played(problem).success
        assert not played(problem, lambda attempts: attempts[0].take(Done())).success


@pytest.mark.parametrize(
    ("axis", "fields"),
    [
        ("wording", {"instruction"}),
        ("light", {"towards_sun", "sun", "sky"}),
        ("table", {"table_srgb"}),
        ("camera", {"camera_shift_m", "camera_turn_rad"}),
        ("moved", {"poses"}),
    ],
)
def test_an_axis_is_the_plain_trial_with_one_change(problems, axis, fields):
    pairs = zip(problems["plain"], problems[axis], strict=True)
    same = [pair for pair in pairs if pair[0].start.noise_seed == pair[1].start.noise_seed]
    assert len(same) >= 3 and all(changed(*pair) == fields for pair in same)


def test_light_table_and_camera_lie_beyond_training(problems):
    vary = OPEN.variation
    for light, table, camera in zip(
        *(problems[a] for a in ("light", "table", "camera")), strict=True
    ):
        strengths = np.array([light.start.sun / SUN, light.start.sky / SKY])
        assert np.abs(strengths - 1).min() > 0.6 * vary.lighting
        assert np.abs(table.start.table_srgb - TABLE_SRGB).max() > 0.4 * vary.table_colour
        assert np.degrees(np.abs(camera.start.camera_turn_rad).max()) >= 1


def test_only_combinations_has_what_the_fold_holds_out(problems):
    held_out = FoldKey(OPEN).held_out(FOLD)
    for axis, own in problems.items():
        for problem in own:
            kinds = [(body.colour, body.shape) for body in problem.start.bodies]
            tested = {(s.skill, *kinds[s.objects[0]]) in held_out.steps for s in problem.task}
            assert tested == {axis == "combinations"}
            assert axis == "combinations" or not set(kinds) & set(held_out.objects)


def test_only_wording_has_reserved_phrasings_and_only_clutter_six_objects(suite, problems):
    parser = suite.world.curriculum.parser
    for axis, own in problems.items():
        for problem in own:
            readings = parser.readings(problem.errands[0].instruction)
            assert any(all(o.reserved for o in r) for r in readings) == (axis == "wording")
            assert (len(problem.start.bodies) == 6) == (axis == "clutter")


def test_an_object_jumps_and_the_robot_is_not_blamed(problems):
    for problem in problems["moved"]:
        shift, trial = problem.shift, played(problem)
        before, after = trial.recording.object_poses[
            shift.frame - 1 : shift.frame + 1, shift.object
        ]
        assert np.linalg.norm((after - before)[:2]) == pytest.approx(0.03, abs=0.002)
        waiting = played(problem, lambda own: own[0].take(own[0].world.targets_rad))
        assert str(waiting.sighting) == "nothing was moved or touched"


def test_a_chain_ends_at_its_first_failure(problems):
    problem, told = problems["chain"][0], []

    def tiring(attempts):
        (attempt,) = attempts
        told.extend([attempt.errand.instruction] * (attempt.frame == 0))
        as_the_expert(attempts) if len(told) < 3 else attempt.take(Done("tired"))

    trial = played(problem, tiring)
    assert told == [errand.instruction for errand in problem.errands[:3]]
    assert (trial.verdict.steps_done, trial.cause, len(problem.errands)) == (2, "refused", 5)
    assert trial.verdict.reason.startswith("instruction 3: ")


def test_a_trial_depends_on_nothing_tried_before_it(problems):
    fresh, practice = Suite(OPEN, FOLD), Suite(OPEN, FOLD, development=True)
    for axis in ("moved", "chain"):
        assert not changed(fresh.problem(axis, 3, 0), problems[axis][3])
    others = fresh.problem("plain", 3, 1), practice.problem("plain", 3, 0)
    assert all("poses" in changed(other, problems["plain"][3]) for other in others)


@pytest.mark.parametrize(
    ("part", "trait"), [("colour", "colours"), ("shape", "shapes"), ("qualifier", "qualifier")]
)
def test_a_control_changes_one_trait_and_names_another_object(suite, part, trait):
    curriculum, world = suite.world.curriculum, suite.world
    for number in range(3):
        true, altered = suite.contrast(part, number, 0)
        (own,), (other,) = (curriculum.parser.readings(p.instruction) for p in (true, altered))
        first, second = own[0].references[0], other[0].references[0]
        assert first != second and replace(first, **{trait: getattr(second, trait)}) == second
        world.reset(true.start)
        assert own[0].resolve(world.view()) == true.task[0] == altered.task[0]
        assert other[0].resolve(world.view()).objects[0] != true.task[0].objects[0]


def test_the_papers_controls_change_one_word():
    suite = Suite(load_scenario("colours-6"), 0)
    language = suite.world.curriculum.language
    for part, slot in (("colour", "object"), ("skill", "verb"), ("speed", "speed")):
        own, other = (language.meaning_of(p.instruction) for p in suite.contrast(part, 1, 0))
        assert [key for key in own._fields if getattr(own, key) != getattr(other, key)] == [slot]


def test_an_axis_that_a_scenario_lacks_is_told(scenario_from):
    assert "open table" in Suite(load_scenario("colours-3"), 0).obstacle("chain")
    bare = scenario_from('base = "open"\non_table = 8\nreferences = ["position"]')
    assert [bool(Suite(bare, 0).obstacle(axis)) for axis in ("clutter", "chain", "light")] == [
        1,
        1,
        0,
    ]
    fewer = scenario_from('base = "open"\ncolours = ["red", "green", "blue"]')
    assert "held out" in Suite(fewer, 0, trained_on=OPEN).obstacle("combinations")
    with pytest.raises(NicoError, match="choose from plain"):
        Suite(OPEN, 0).obstacle("fog")
