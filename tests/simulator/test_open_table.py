"""A corpus of the open table, and policies that act on that table."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import duckdb
import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.skills.library import BUILT_IN
from dataset.storage.manifest import EPISODES
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.layout import TABLE_HEIGHT_M
from dataset.tasks.motion import HAND, TABLE
from dataset.tasks.scenario_file import load_scenario
from dataset.verification import verify
from simulator.generation import generate
from simulator.tabletop.demonstration import demonstrate, episode_rng
from simulator.tabletop.world import World

NAME = "simulator.environment:NicoTabletop-v0"


def test_it_has_every_skill_and_verifies(nico, open_corpus):
    audit = verify(open_corpus.location)
    assert (audit.faults, audit.skipped, len(audit.passed)) == ([], {}, 7)
    summary = json.loads(nico("info", open_corpus.location, "--json").stdout)
    assert list(summary["skills"]) == list(BUILT_IN) and summary["steps"]["1"] in (41, 42)
    firsts = sum(s["first_draw_success"] * s["first_draws"] for s in summary["skills"].values())
    stored = open_corpus.table.first_draw.explode()
    assert round(firsts) == sum(step["success"] for step in stored) < len(stored)
    assert re.search(r"first draw +push \d+%", nico("info", open_corpus.location).stdout)
    assert {len(episode.objects) for episode in open_corpus} == {3, 4, 5}
    assert open_corpus[0].commands.shape[1] == open_corpus[0].joints.shape[1] == 8


def test_each_frame_says_its_step_and_only_that_steps_object_moves(open_corpus):
    chained = [episode for episode in open_corpus if len(episode.steps) > 1]
    assert {len(episode.steps) for episode in chained} == {2, 3}
    for episode in chained:
        indices, positions = episode.read("step_index"), episode.object_poses[..., :3]
        for number, step in enumerate(episode.steps):
            own = positions[indices == number]
            moved = set(np.flatnonzero(np.ptp(own, axis=0).max(1) > 0.01))
            assert moved <= {step.objects[0]} and len(step.sentences) > 2
            assert episode.contacts[indices == number, HAND, 4 + step.objects[0]].any()
        assert episode.contacts[0, TABLE, 4:].all() and not episode.contacts[0, HAND].any()


def test_no_object_moves_without_a_contact_or_jumps(open_corpus):
    for episode in open_corpus:
        steps = np.linalg.norm(np.diff(episode.object_poses[..., :3], axis=0), axis=2)
        touched = np.logical_or.accumulate(np.delete(episode.contacts[:, 4:], TABLE, 2).any(2))
        assert steps.max() < 0.04 and steps[~touched[1:]].max() < 0.001


def test_folds_hold_out_combinations_and_redraws_keep_the_plan():
    curriculum = curriculum_of(load_scenario("open"))
    steps, objects, skills, places = {}, {}, Counter(), []
    for plan in curriculum.plans(1040):
        drafts = curriculum.drafts(plan, np.zeros(8), episode_rng(plan, 0))
        draft = next(drafts)
        kinds = [(body.colour, body.shape) for body in draft.start.bodies]
        for step in draft.task:
            steps.setdefault((step.skill, *kinds[step.objects[0]]), set()).add(plan.fold)
        for kind in kinds:
            objects.setdefault(kind, set()).add(plan.fold)
        if len(draft.task) == 1:
            skills[draft.task[0].skill] += 1
            again = next(drafts)
            first, second = (d.start.poses[d.task[0].objects[0], :2] for d in (draft, again))
            places.append([*first, (first == second).all() and again.task[0].skill == step.skill])
    assert {len(folds) for folds in steps.values()} == {1}
    assert Counter(map(len, objects.values())) == {4: 24, 1: 8}
    for fold in range(4):  # each part of what a fold tests is trained on
        trained = [key for key, folds in steps.items() if folds != {fold}]
        assert [len(set(part)) for part in zip(*trained, strict=True)] == [13, 8, 4]
    assert skills.total() == 832 and max(skills.values()) - min(skills.values()) < 8
    x, y, kept = np.transpose(places)
    assert kept.mean() > 0.97 and np.ptp(x) > 0.147 and np.ptp(y) > 0.247
    assert np.histogram2d(x, y, (3, 5))[0].min() > 0.6 * 832 / 15


def test_reserved_phrasings_are_in_no_description(open_corpus):
    reserved = [p for skill in BUILT_IN.values() for p in skill.reserved]
    assert all(len(skill.reserved) >= 2 for skill in BUILT_IN.values())
    noun = r"the (\w+ ){0,2}(one|cube|block|bowl|prism|cylinder)"
    either = "|".join(re.sub(r"\{\w+\}", lambda _: noun, phrasing) for phrasing in reserved)
    pattern = re.compile(f"(please |now )?({either})")
    assert not any(pattern.fullmatch(s) for e in open_corpus for s in e.descriptions)
    assert any(pattern.fullmatch(s) for e in open_corpus for s in e.reserved_descriptions)


def swap_first(change):
    return lambda values: [change(values), *values[1:]]


@pytest.mark.parametrize(
    ("column", "change", "check", "message"),
    [
        ("descriptions", lambda v: [*v[0], v[1][0]], "labels", "no wording"),
        ("descriptions", lambda v: [*v[0], "push the one"], "labels", "no wording"),
        ("steps", lambda v: [v[0][0] | {"skill": "pull"}], "labels", "closer, not 3"),
        (
            "steps",
            lambda v: [v[0][0] | {"sentences": v[1][0]["sentences"]}],
            "labels",
            "no wording",
        ),
        ("steps", lambda v: [v[0][0] | {"skill": "throw"}], "hashes", "not valid"),
        ("start", lambda v: v[0] | {"objects": v[0]["objects"][::-1]}, "labels", "stored start"),
    ],
)
def test_forged_labels_are_found(forge, open_corpus, tmp_path, column, change, check, message):
    copy = Path(shutil.copytree(open_corpus.location, tmp_path / "copy"))
    forge(copy, EPISODES, column, swap_first(change))
    assert any(f.check == check and message in f.message for f in verify(copy).faults)


def test_broken_splits_are_found(forge, open_corpus, tmp_path):
    copy = Path(shutil.copytree(open_corpus.location, tmp_path / "copy"))
    reserved = open_corpus[0].reserved_descriptions[0]
    forge(copy, EPISODES, "descriptions", swap_first(lambda v: [*v[0], reserved]))
    manifest = json.loads((copy / "meta/nico.json").read_text())
    held = manifest["held_out"]
    held["fold1"]["objects"], held["fold2"]["steps"] = (
        held["fold0"]["objects"],
        held["fold3"]["steps"],
    )
    (copy / "meta/nico.json").write_text(json.dumps(manifest))
    found = "\n".join(f.message for f in verify(copy).faults if f.check == "leakage")
    assert "reserved for tests" in found and "an object is one that fold 1 holds out" in found
    assert "a step is one that fold 2" in found and "a step is none that fold 2" in found


def test_depth_becomes_points_on_the_table_and_the_objects(open_corpus):
    for episode in open_corpus[::9]:
        depth = episode.read("observation.images.eye_depth", [0])[0]
        points = episode.cameras["eye"].points_m(depth)
        mask = episode.read("masks.eye", [0]).reshape(depth.shape)
        assert np.median(np.abs(points[mask == 0][:, 2] - TABLE_HEIGHT_M)) < 2e-4
        for number, thing in enumerate(episode.start.layout, 1):
            local = (points[mask == number] - thing.pose[:3]) @ thing.rotation
            assert len(local) > 8 and (np.abs(local) < thing.solid.size_m / 2 + 0.001).all()
            assert local[:, 2].max() > thing.solid.size_m[2] / 2 - 0.004


def test_it_opens_in_other_tools(open_corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets

    folder = open_corpus.location
    assert pd.read_parquet(f"{folder}/{EPISODES}").steps[0][0]["skill"] == "push"
    query = (
        f"SELECT count(DISTINCT s.skill) FROM (SELECT unnest(steps) s FROM '{folder}/{EPISODES}')"
    )
    assert duckdb.sql(query).fetchall() == [(13,)]
    test = datasets.load_dataset(folder, "fold1", split="test", cache_dir=tmp_path)
    assert set(test["episode_index"]) == {e.index for e in open_corpus.split(1)[1]}
    tasks = pd.read_parquet(f"{folder}/meta/tasks.parquet")
    assert tasks.index.is_unique and tasks.index[test[0]["task_index"]] == open_corpus[13].task


def test_a_gap_in_an_unfinished_corpus_is_filled_with_the_same_bytes(
    scenario_from, shard_bytes, tmp_path, monkeypatch
):
    scenario = scenario_from('base = "open"\ncamera = {width = 32, height = 24}\non_table = 6')
    whole = generate(scenario, tmp_path / "whole", episodes=16, workers=2).path
    assert verify(whole).ok and {len(episode.objects) for episode in Corpus(whole)} == {6}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("dataset.storage.writer.Writer.finish", lambda *_, **__: 1 / 0)
        generate(scenario, tmp_path / "again", episodes=16, workers=1)
    for chunk in (1, 3):
        shutil.rmtree(tmp_path / f"again/data/chunk-00{chunk}")
    made = generate(scenario, tmp_path / "again", episodes=16, workers=1)
    assert 0 < made.new_frames < made.frames
    assert shard_bytes(made.path) == shard_bytes(whole)
    assert (made.path / EPISODES).read_bytes() == (whole / EPISODES).read_bytes()


def test_a_scenario_chooses_its_region_skills_and_references(scenario_from):
    scenario = scenario_from("""
        base = "open"
        skills = ["lift", "touch"]
        references = ["position"]
        on_table = 2
        several_steps = 0
        region_m = {x = [0.3, 0.33], y = [-0.05, 0.1]}
    """)
    world = World(curriculum_of(scenario))
    for plan in world.curriculum.plans(8):
        label = demonstrate(world, plan, episode_rng(plan, 0)).label
        assert label.steps[0].skill in ("lift", "touch") and len(label.start.bodies) == 2
        assert np.all(np.abs(label.start.positions_m - [0.315, 0.025]) <= [0.015, 0.075])
        assert all(re.search("left|right|est ", sentence) for sentence in label.descriptions)


@pytest.mark.parametrize(
    "text",
    [
        'skills = ["lift", "put-in"]\nshapes = ["cube", "bowl"]\ncolours = ["red", "blue", "green", "pink"]\n'  # noqa: E501
        'references = ["colour", "shape"]\non_table = [4, 6]',
        'skills = ["touch"]\non_table = 2',
    ],
)
def test_a_small_world_gets_only_tasks_that_it_can_hold(scenario_from, text):
    world = World(curriculum_of(scenario_from(f'base = "open"\nseveral_steps = 1\n{text}')))
    plans = world.curriculum.plans(12)
    labels = [demonstrate(world, plan, episode_rng(plan, 0)).label for plan in plans]
    assert max(label.draws for label in labels) < 10
    assert any(len(label.steps) > 1 for label in labels)


def test_objects_that_cannot_be_named_are_not_blamed_on_the_robot(scenario_from):
    scenario = scenario_from('base = "open"\nreferences = ["relation"]\nskills = ["turn-left"]')
    world = World(curriculum_of(scenario))
    plan = world.curriculum.plans(4)[0]
    with pytest.raises(NicoError, match=r"no sentence singles out.*references"):
        demonstrate(world, plan, episode_rng(plan, 0))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("region_m = {x = [0.3, 0.31], y = [0, 0.01]}", {}, "no room.*region_m"),
        (
            "region_m = {x = [0.48, 0.5], y = [-0.1, 0.2]}\non_table = 2",
            {},
            "can't reach.*region_m",
        ),
        ("", {"repeats": 2}, "give --episodes"),
        ("", {"episodes": 10**9}, "limit of 4 to 100,000"),
    ],
)
def test_what_cannot_be_generated_is_refused(scenario_from, tmp_path, text, options, message):
    with pytest.raises(NicoError, match=message):
        generate(scenario_from(f'base = "open"\n{text}'), tmp_path / "out", workers=1, **options)
    assert not (tmp_path / "out").exists()


def test_the_hands_pose_is_stored_beside_the_angles(open_corpus):
    hand, episode = World(open_corpus.curriculum).hand, open_corpus[9]
    for name, angles_rad in (("hand_pose", episode.joints), ("hand_action", episode.commands)):
        poses = episode.read(name)
        assert poses == pytest.approx(hand.poses(angles_rad), abs=1e-5)
        assert 0 < np.abs(np.diff(poses, axis=0)).max() < 0.2


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_it_is_a_gymnasium_environment_too():
    with gymnasium.make(NAME, scenario="open", render_mode="rgb_array") as env:
        check_env(env.unwrapped)
        seen, ended = env.reset(seed=1)[0], False
        assert env.action_space.shape == (8,) and " the " in seen["instruction"]
        while not ended:
            seen, reward, ended, _, info = env.step(seen["joints"])
        assert reward == 0 and info["reason"]
