"""Files of each released format, as that release wrote them. They must open for ever."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from dataset.corpus import Corpus
from dataset.verification import verify
from grounding.model import Model
from pvae import execution
from pvae.evaluation import evaluate
from pvae.run import Run
from simulator.scoring import Score
from simulator.tabletop.filming import Filming

STORED = Path(__file__).with_name("stored")


def test_corpus_format_1():
    assert verify(STORED / "corpus-1").ok
    episode = Corpus(STORED / "corpus-1")[0]
    assert episode.descriptions == ["push blue fast", "push azure fast"]
    assert episode.images.sum() == 15803561


def test_corpus_format_2():
    assert verify(STORED / "corpus-2").ok
    episode = Corpus(STORED / "corpus-2")[1]
    steps = [(step.skill, step.objects, step.first_frame) for step in episode.steps]
    assert steps == [("push", (1,), 0), ("push", (3,), 67), ("put-on", (2, 3), 147)]
    assert episode.steps[1].sentences[2] == "could you push the lime green block forward quickly?"
    assert episode.start.bodies[2].name == "pink cylinder 2"
    assert episode.images.sum() == 87657331


def test_corpus_format_3():
    assert verify(STORED / "corpus-3").ok
    episode = Corpus(STORED / "corpus-3")[0]
    assert episode.read("observation.images.eye_depth")[0, 8, 8] == pytest.approx(0.3887, abs=1e-4)
    assert episode.read("task_index")[:3].tolist() == [5, 4, 1]
    assert episode.read("hand_action")[0, :3] == pytest.approx([0.3286, 0.182, 0.5513], abs=1e-4)


def test_score_format_1():
    found = Score(STORED / "score-1")
    assert found.by_axis == {"moved": 1} and found.trial("moved-0").success


def test_run_format_1():
    """Barely trained, and its CAE's weights are rounded so that the file compresses."""
    run = Run.load(STORED / "run-1")
    episode = run.open_corpus()[0]
    senses = SimpleNamespace(image=episode.images[0], joints_rad=episode.joints[0])
    last_rad = list(run.performer().perform(episode.task, lambda: senses))[-1].command_rad
    assert last_rad == pytest.approx([-0.5243, -0.2669, 0.3534, 1.1075, 1.2461], abs=1e-3)
    assert run.describe(episode) == ["push red fast"]


def test_taught_model_format_1():
    model = Model.load(STORED / "adjectives-1.json")
    assert model.describe({"celsius": 33})["cold/hot"].phrase == "hot"
    assert model.missing == ()


def test_taught_model_format_2():
    model = Model.load(STORED / "adjectives-2.json")
    assert model.describe({"celsius": 33})["cold/hot"].phrase == "hot"
    assert model.missing == ("-99",)


def test_what_format_1_does_not_store_is_recovered():
    """The JSON file has what that release's own code replayed. Two episodes were redrawn."""
    corpus = Corpus(STORED / "corpus-1-varied")
    filming = Filming(corpus.curriculum)
    assert verify(corpus.location).ok
    for known in json.loads((STORED / "corpus-1-varied.json").read_text()):
        episode = corpus[known["episode"]]
        shot = filming.shot(episode.start, episode.true_angles_rad, episode.object_poses)
        found = {
            "sun": shot.light.sun,
            "sky": shot.light.sky,
            "towards_sun": shot.light.towards_sun,
            "table_srgb": shot.tints["table"],
            "eye": shot.camera.world_from_camera[:3].ravel(),
            "last_angles_rad": episode.true_angles_rad[-1],
        }
        for name, value in found.items():
            assert value == pytest.approx(known[name], abs=2e-6)
        assert [step.skill for step in episode.steps] == [episode.action.step.skill]
        assert episode.pattern == episode.pattern_number == corpus.table.pattern[episode.index]


def test_a_run_of_format_1_still_acts_and_is_evaluated(tmp_path, monkeypatch):
    run = Run.load(STORED / "run-1")
    trial = execution.execute(run, "push the red cube fast", ["red", "blue"])
    assert trial.asked == "push red fast" and trial.recording.actions_rad.shape == (100, 5)
    monkeypatch.setattr(execution, "TRIALS", 2)
    monkeypatch.setattr(execution, "CONTROL_TRIALS", 1)
    assert evaluate(run, out=tmp_path / "out")["execute"]["trials"] == 2
