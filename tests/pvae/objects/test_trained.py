"""A small open table, trained with every default until it works."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from pvae import execution
from pvae.execution import execute
from pvae.objects.run import ObjectRun
from pvae.run import Run
from pvae.table import open_table
from pvae.training import train
from simulator.generation import generate

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SCENARIO = """
base = "open"
on_table = [2, 4]
several_steps = 0.15
references = ["colour", "shape", "position"]
skills = ["push", "slide-left", "lift", "put-in"]
colours = ["red", "green", "blue", "yellow"]
shapes.cube.sizes_m = [0.039]
shapes.cylinder.sizes_m = [0.04]
shapes.bowl.sizes_m = [0.09]
"""
TABLE = ["red cube", "blue cube", "green cylinder"]


@pytest.fixture(scope="module")
def pretrained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    (folder / "small.toml").write_text(SCENARIO)
    generate(folder / "small.toml", folder / "corpus", episodes=560, workers=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(execution, "TRIALS", 60)
        return train(folder / "corpus", folder / "run", language=MINILM)


@pytest.fixture(scope="module")
def run(pretrained):
    """The same weights, as `--language learnt` has them."""
    learnt = ObjectRun(pretrained.record.model_copy(update={"language": None}), pretrained.folder)
    learnt.load_state_dict(pretrained.state_dict())
    return learnt


def moved_m(trial):
    return dict(zip(trial.objects, trial.verdict.displacements_m, strict=True))


def test_it_acts_and_describes_on_what_was_held_out(pretrained):
    metrics = pretrained.metrics
    assert pretrained.record.vision == "objects" and metrics["leaks"] == []
    assert metrics["execute"]["success"] >= 0.75
    assert metrics["describe"]["test_accuracy"] >= 0.8
    assert metrics["nrmse"]["first_frame"] < metrics["nrmse"]["wrong_sentence_first_frame"] / 2


def test_it_follows_an_object_that_moves(run):
    assert execution.score(run, axes="moved", trials=24).success >= 0.6


@pytest.mark.parametrize(
    "sentence", ["could you nudge the red block", "push the left one", "Push red!"]
)
def test_it_takes_sentences_that_its_grammar_lacks(run, sentence):
    trial = execute(run, sentence, TABLE)
    assert trial.refused is None and trial.success is None
    assert (trial.sighting.verb, trial.sighting.object) == ("push", "red cube")


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("lift the yellow cube", "no such object"),
        ("lift the cube", "ambiguous: I see 2 objects"),
        ("push the red cube, then lift the yellow one", "no such object"),
        ("don't lift the red cube", "negated"),
        ("the red cube", "no skill"),
        ("juggle the red cube", 'word "juggle"'),
        ("lift the gren cylinder", 'word "gren" (did you mean "green"?)'),
        ("lift it", 'which object "it" is'),
        ("?", "no words"),
        ("lift " * 300, "limit of 1,000"),
    ],
    ids=lambda value: value[:30],
)
def test_it_stays_still_and_says_why(run, sentence, reason):
    trial = execute(run, sentence, TABLE)
    assert reason in trial.refused and not trial.success
    assert np.ptp(trial.recording.joints_rad, axis=0).max() < 0.002


def test_an_encoder_reads_new_words(pretrained):
    with open_table(pretrained, TABLE) as table:
        trial = table.do("pik up teh bluish cubbe")
        assert moved_m(trial)["blue cube"][2] > 0.04
        assert table.do("polish the green cylinder").refused


def test_other_weights_of_the_encoder_are_refused(pretrained, tmp_path):
    record = shutil.copytree(pretrained.folder, tmp_path / "run") / "run.json"
    assert json.loads(record.read_text())["language"]["name"] == MINILM
    record.write_text(record.read_text().replace(pretrained.record.language.sha256, "0" * 64))
    with pytest.raises(NicoError, match="has other weights"):
        Run.load(record.parent).understand(["lift the azure cube"])


def test_it_puts_down_what_it_holds_and_remembers_it(run):
    with open_table(run, ["red cube", "blue bowl"], seed=1) as table:
        assert table.do("lift the red cube").success
        assert table.do("lift the green cube").refused
        assert table.do("put it in the bowl").sighting.verb == "put-in"


def test_a_conversation(nico, pretrained, tmp_path):
    lines = ["describe", "push the red cube", "", "sing", "describe", "save a.gif", "save a.gif"]
    arguments = "execute", pretrained.folder, "--objects", ",".join(TABLE), "--json"
    done = nico(*arguments, input="\n".join([*lines, "lift red", "quit", "push red"]), cwd=tmp_path)
    early, pushed, sung, described, saved, again, lifted = map(json.loads, done.stdout.splitlines())
    assert "done nothing yet" in early["error"] and "a.gif" in again["error"]
    assert pushed["success"] and sung["refused"] and sung["success"] is None
    parser = pretrained.open_corpus().curriculum.parser
    assert {order.skill for (order,) in parser.readings(described["described"])} == {"push"}
    assert lifted["start_m"]["red cube"][0] > pushed["start_m"]["red cube"][0] + 0.03
    with Image.open(tmp_path / saved["saved"]) as gif:
        first = np.array(gif.convert("L"))
    assert first[240:].min() < 100 < first[240:].mean()  # the sentence
    assert (first[:240, :320] > 250).sum() > 200  # the ring


def test_it_is_evaluated_with_controls_and_plots(nico, pretrained, monkeypatch):
    from pvae.evaluation import evaluate

    for name in ("TRIALS", "CONTROL_TRIALS", "MOVED_TRIALS"):
        monkeypatch.setattr(execution, name, 5)
    metrics = evaluate(pretrained)
    controls = metrics["execute"]["controls"]
    assert np.mean([own["true"]["success"] for own in controls.values()]) >= 0.6
    assert controls["colour"]["altered"]["success"] == controls["image"]["altered"]["success"] == 0
    assert metrics["execute"]["wrong_sentence"] < 0.1 and metrics["execute"]["standing_still"] == 0
    assert metrics["execute"]["moved"]["trials"] > 4 and "objects.png" in metrics["plots"]


def test_it_finds_the_steps_of_an_episode_by_itself(run):
    episodes = Corpus(run.open_corpus().location).split(0)[1]
    found = [len(own) for own in run.actions(episodes).steps]
    assert found == [len(episode.steps) for episode in episodes] and max(found) > 1
