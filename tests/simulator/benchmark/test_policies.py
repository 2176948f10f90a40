"""Policies as people have them, given from Python."""

import time

import numpy as np
import pytest

from dataset.plumbing.errors import NicoError
from dataset.tasks.scenario_file import load_scenario
from simulator.benchmark.lookup import Lookup, entries_in
from simulator.benchmark.suite import Suite
from simulator.scoring import Done, score
from simulator.tabletop.filming import Filming

CAMERAS = 'base = "open"\ncamera = {width = 64, height = 48, depth = true, opposite = true}'


def solutions(scenario, axis, count):
    suite = Suite(scenario, 0)
    errands = [e for number in range(count) for e in suite.problem(axis, number, 0).errands]
    return {errand.instruction: errand.solution_rad for errand in errands}, suite.world.hand


def test_chunks_resets_and_the_hands_pose():
    scenario = load_scenario("open")
    known, hand = solutions(scenario, "chain", 3)

    class ByHand:
        resets, frames = 0, ()

        def reset(self):
            self.resets += 1

        def __call__(self, seen):
            self.frames += (seen.frame,)
            assert (
                seen.frame
                or np.abs(seen.hand_pose[:3] - hand.poses(known[seen.instruction][0])[:3]).max()
                < 0.01
            )
            chunk = known[seen.instruction][seen.frame : seen.frame + 20]
            return hand.poses(chunk) if len(chunk) else Done()

    result = score(policy := ByHand(), scenario, axes="chain", trials=3)
    assert result.summary()["axes"]["chain"]["in_a_row"] == 5
    assert policy.resets == 15 and policy.frames[:3] == (0, 20, 40)


def test_a_batch_sees_what_one_at_a_time_does_through_every_camera(scenario_from):
    scenario = scenario_from(CAMERAS)
    known, _ = solutions(scenario, "camera", 3)

    class Single:
        def __init__(self):
            self.seen, self.sizes = {}, set()

        def __call__(self, seen):
            self.seen[seen.instruction, seen.frame] = seen.images, seen.depths_m, seen.cameras
            chunk = known[seen.instruction][seen.frame : seen.frame + 4]
            return chunk if len(chunk) else Done()

    class Batched(Single):
        def act_batch(self, batch):
            self.sizes.add(len({seen.slot for seen in batch}))
            return [self(seen) for seen in batch]

    one, many = Single(), Batched()
    results = [score(policy, scenario, axes="camera", trials=3) for policy in (one, many)]
    assert results[0].table.equals(results[1].table) and results[0].success == 1
    assert max(many.sizes) == 3 and one.seen.keys() == many.seen.keys()
    for key, (images, depths_m, cameras) in one.seen.items():
        for name in ("eye", "opposite"):
            np.testing.assert_array_equal(images[name], many.seen[key][0][name])
            np.testing.assert_array_equal(depths_m[name], many.seen[key][1][name])
            heights_m = cameras[name].points_m(depths_m[name])[depths_m[name] > 0, 2]
            assert images[name].std() > 5 and (np.abs(heights_m - 0.48) < 2e-4).mean() > 0.1
    trial = results[0].trials[0]
    nominal = Filming(trial.curriculum).calibration("eye").world_from_camera
    assert np.abs(one.seen[trial.instruction, 0][2]["eye"].world_from_camera - nominal).max() > 0.01


def test_controls_show_what_a_policy_ignores(small_corpus):
    lookup = Lookup(small_corpus.scenario, entries_in(small_corpus, 0))

    def colour_blind(seen):
        lookup._colours = dict.fromkeys(["red"], (224, 27, 27))
        seen.instruction = seen.instruction.replace("blue", "red").replace("azure", "red")
        return lookup(seen)

    def shares(policy):
        controls = score(policy, small_corpus, trials=1, controls=8).summary()["controls"]
        return {
            k: (own["true"]["success"], own["altered"]["success"]) for k, own in controls.items()
        }

    seeing = shares(lookup)
    assert (
        all(true >= 0.25 and altered == 0 for true, altered in seeing.values()) and len(seeing) == 4
    )
    blind = shares(colour_blind)
    assert blind["colour"][0] == blind["colour"][1] > 0 == blind["skill"][1] == blind["image"][1]


def test_each_held_out_pattern_is_tried_on_fresh_positions(small_corpus):
    result = score(lambda seen: seen.joints_rad, small_corpus.location, fold=1, trials=12)
    assert result.success == 0 and len(result.trials) == 12
    tested = [episode.pattern_number for episode in small_corpus.split(1)[1]]
    assert sorted(result.table.pattern) == sorted(2 * tested)
    recorded = np.array([episode.object_poses[0, :, :2] for episode in small_corpus])
    for trial in result.trials:
        assert len(trial.recording) == 100 and "failed because" in trial.seen
        assert np.abs(recorded - trial.recording.start.positions_m).max((1, 2)).min() > 1e-4


def test_a_policy_may_reuse_its_buffer_and_write_into_what_it_is_given():
    buffer = np.zeros(5)

    def policy(seen):
        buffer[:] = seen.joints_rad if seen.frame == 0 else buffer + 0.001
        seen.joints_rad[:] = 0
        return buffer

    recording = score(policy, "colours-3", trials=1).trials[0].recording
    np.testing.assert_allclose(np.diff(recording.actions_rad, axis=0), 0.001, atol=1e-6)
    np.testing.assert_array_equal(recording.sensed_rad, recording.joints_rad)


@pytest.mark.parametrize(
    ("policy", "options", "message"),
    [
        (lambda seen: np.degrees(seen.joints_rad), {}, "trial combinations-0.*look like degrees"),
        (lambda seen: None, {}, "is 5 finite.*not None"),
        (lambda seen: np.zeros((3, 7)), {}, "unit quaternion"),
        (lambda seen: time.sleep(9), {"timeout_s": 0.2}, r"over 0.2 s.*\(test_policies.py, line"),
        (42, {}, "can be called"),
        ("policy.py", {}, "FILE.py:Name"),
        ("expert", {"trials": 0}, "trials must be"),
        ("expert", {"seed": -1}, "seed must be"),
        ("expert", {"axes": "chain"}, "only the open table"),
    ],
)
def test_nonsense_is_refused_and_leaves_nothing(policy, options, message, tmp_path):
    with pytest.raises(NicoError, match=message):
        score(policy, "colours-3", out=tmp_path / "out", **{"trials": 1} | options)
    assert not (tmp_path / "out").exists()


def test_one_objects_score_is_never_given_for_anothers(tmp_path):
    score(lambda seen: Done(), "colours-3", trials=1, out=tmp_path)
    with pytest.raises(NicoError, match="holds a finished score"):
        score(lambda seen: seen.joints_rad, "colours-3", trials=1, out=tmp_path)
