"""A skill from a user's file: the one that the docs show."""

import json
import re
from pathlib import Path

import pytest
from PIL import Image

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.skills.library import read_skill_files
from dataset.tasks.scenario_file import load_scenario
from dataset.verification import verify
from pvae import execution
from pvae.evaluation import evaluate, figures
from pvae.training import train
from simulator.checking import check_skills
from simulator.generation import generate
from simulator.preview import preview
from simulator.scoring import score

DOCS = Path(__file__).parents[2] / "docs/skills.md"
SHAKE = re.search(r"```python\n# shake.py\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.S)[1]
SCENARIO = 'base = "open"\nskills = ["shake", "touch"]\ncamera = {width = 32, height = 24}\n'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds a corpus, and a skill that leaves a file behind whenever it is run."""
    folder = tmp_path_factory.mktemp("skill")
    (folder / "shake.py").write_text(f"{SHAKE}\nopen({str(folder / 'ran')!r}, 'w').close()\n")
    (folder / "mine.toml").write_text(SCENARIO)
    generate(
        folder / "mine.toml", folder / "corpus", episodes=12, skills=folder / "shake.py", workers=2
    )
    return folder


def test_the_example_is_short_and_sound(nico, folder):
    assert len(SHAKE.splitlines()) <= 30
    report = json.loads(nico("check", folder / "shake.py", "--draws", 10, "--json").stdout)
    assert report["ok"] and report["skills"]["shake"]["also_credited"] == {}


def test_reading_its_corpus_runs_no_code_and_lists_what_was_not_judged(nico, folder):
    (folder / "ran").unlink()
    for command in ("info", "view"):
        nico(command, "corpus", cwd=folder)
    audit = json.loads(nico("verify", "corpus", "--json", cwd=folder).stdout)
    assert not (folder / "ran").exists()
    steps = [
        [episode.index, number]
        for episode in Corpus(folder / "corpus")
        for number, step in enumerate(episode.steps)
        if step.skill == "shake"
    ]
    assert audit["ok"] and audit["unjudged"] == {"shake": steps} and len(steps) >= 6
    assert "labels" not in audit["passed"] and "--skills" in audit["skipped"]["labels"]
    assert "labels" in verify(folder / "corpus", folder / "shake.py").passed


def test_ray_makes_the_same_bytes(nico, folder, shard_bytes):
    options = "--episodes", 12, "--skills", "shake.py", "--ray", "local", "--out", "by-ray"
    nico("generate", "--scenario", "corpus/meta/nico.json", *options, cwd=folder)
    assert shard_bytes(folder / "by-ray") == shard_bytes(folder / "corpus")


def test_a_changed_file_or_none_is_refused(folder, tmp_path):
    (tmp_path / "shake.py").write_text(SHAKE.replace("0.04", "0.05"))
    with pytest.raises(NicoError, match="another scenario"):
        generate(folder / "mine.toml", folder / "corpus", episodes=12, skills=tmp_path / "shake.py")
    with pytest.raises(NicoError, match="shake is no built-in skill; name its file"):
        score(None, Corpus(folder / "corpus").scenario)
    with pytest.raises(NicoError, match="need the open table"):
        generate("colours-3", tmp_path / "out", skills=folder / "shake.py")


def test_an_edited_file_is_named_and_a_new_corpus_gets_its_hash(nico, folder, tmp_path):
    (tmp_path / "shake.py").write_text(f"{SHAKE}# edited")
    for place, said in ((folder, False), (tmp_path, True)):
        done = nico("verify", folder / "corpus", "--skills", place / "shake.py")
        assert done.stderr.count("shake.py has changed") == said
    (file,) = read_skill_files(tmp_path / "shake.py")
    scenario = load_scenario(folder / "corpus/meta/nico.json", [file])
    assert scenario.skills["shake"].source_sha256 == file.sha256


def test_it_is_previewed_trained_on_and_scored(folder, brief_recipe, tmp_path, monkeypatch):
    skills = [folder / "shake.py"]
    with Image.open(preview(folder / "mine.toml", tmp_path / "a.png", skills=skills)) as sheet:
        assert sheet.height == 2 * 146 - 4
    monkeypatch.setattr(execution, "TRIALS", 6)
    monkeypatch.setattr(execution, "CONTROL_TRIALS", 1)
    run = train(
        folder / "corpus", tmp_path / "run", recipe=brief_recipe.with_steps(5), skills=skills
    )
    assert list(run.metrics["execute"]["by_skill"]) == ["shake", "touch"]
    without = evaluate(run)
    assert list(without["execute"]["by_skill"]) == ["touch"]
    assert figures(without)["Not tried without --skills"] == "shake"
    assert execution.execute(run, "shake the red cube", skills=skills).asked == "shake red cube"
    with pytest.raises(NicoError, match="--skills"):
        execution.execute(run, "shake the red cube")
    with pytest.raises(NicoError, match="--skills"):
        execution.score(run)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("< 3:", "< 9:", "way and its judge disagree.*did not swing"),
        ("0.04 * UP", "0.9 * UP", "can't reach"),
        ("< 3:", "< 0:", "passes a robot that does nothing"),
        ("0.04 * UP", "(0.04 + __import__('random').random() / 200) * UP", "cue.rng"),
        ("phrasings = [", "phrasings = ['touch {object}', ", "'touch {object}'.*as touch too"),
        (
            "def suits",
            "variants = {'a': ['hard'], 'b': ['gently']}\n"
            "    phrasings, reserved = ['shake {object} {variant}'], []\n    def suits",
            "ignores the variant",
        ),
    ],
)
def test_the_checker_says_what_is_wrong(tmp_path, old, new, problem):
    assert old in SHAKE
    (tmp_path / "bad.py").write_text(SHAKE.replace(old, new))
    assert re.search(
        problem, " ".join(check_skills(tmp_path / "bad.py", draws=4)["shake"].problems)
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("raised_m", "raisd", r"the judge of shake failed \(bad.py, line \d+\): AttributeError"),
        ("return not_at_rest(track)", "return True", "reason in words or None, not True"),
        ("graspable(solid)", "solid.wide", r"choosing objects for shake failed \(bad.py, line"),
        ("*grasp(", "grasp(", "flat list of Move"),
        ('"closed"', '"fist"', r"bad.py, line \d+.*not 'fist'"),
        ("class Shake(Skill):", "class Shake(Skill)", r"SyntaxError.*line \d"),
        ('name = "shake"', "", "no subclass"),
        ('name = "shake"', 'name = "lift"', "there is a skill 'lift' already"),
        ("shake {object}", "shake it", r"bad.py.*shake.*\{object\}"),
        ("def suits", "variants = ['hard']\n    def suits", "bad.py.*shake.*variants"),
        ("place_m = cue", "return\n        place_m = cue", "its `way` gives no moves"),
    ],
)
def test_a_mistake_in_the_file_is_one_message(tmp_path, old, new, message):
    assert old in SHAKE
    (tmp_path / "bad.py").write_text(SHAKE.replace(old, new))
    with pytest.raises(NicoError, match=message):
        check_skills(tmp_path / "bad.py", draws=2)
