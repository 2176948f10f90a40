"""The paper's model on a corpus of the open table. It is trained too briefly to be good."""

import json
import re
from itertools import islice

import numpy as np
import pytest

from dataset.plumbing.errors import NicoError
from pvae import execution
from pvae.evaluation import evaluate
from pvae.marking import accuracy, marker_for
from pvae.objects.language.rewording import in_known_words
from pvae.training import train
from simulator.tabletop.posing import free_tables
from simulator.tabletop.world import World


@pytest.fixture(scope="module")
def run(open_corpus, brief_recipe, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(execution, "TRIALS", 4)
        patch.setattr(execution, "CONTROL_TRIALS", 2)
        yield train(open_corpus, tmp_path_factory.mktemp("run"), recipe=brief_recipe.with_steps(9))


def test_it_is_evaluated_with_controls(run):
    metrics = evaluate(run)
    assert metrics["execute"]["trials"] == 4 and metrics["execute"]["standing_still"] == 0
    assert list(metrics["describe"]["by_word"]) == ["skill", "colour", "shape"]
    assert len(metrics["plots"]) == 5 and metrics["leaks"] == []


def test_any_true_sentence_is_a_right_description(run, open_corpus, monkeypatch):
    episodes, cut = open_corpus[:12], open_corpus.lexicon.cut
    unlisted = [[cut(episode.reserved_descriptions[0])] for episode in episodes]
    monkeypatch.setattr(run, "say", lambda _: unlisted)
    descriptions = marker_for(run, episodes).describe(None)
    assert accuracy(descriptions) == 1
    assert all(true == said for d in descriptions for true, said in d.by_word.values())
    assert accuracy(marker_for(run, [*episodes[1:], episodes[0]]).describe(None)) == 0


def test_it_executes_on_the_objects_that_are_named(nico, run):
    sentence = "Put the red cube on the blue one, then touch the green can."
    objects = "--objects", "green cylinder, Red block 2,blue prism"
    assert (
        "no object 'Red block 2'"
        in nico("execute", run.folder, sentence, *objects, status=1).stderr
    )
    objects = "--objects", "green cylinder, Scarlet cube,blue prism"
    done = json.loads(nico("execute", run.folder, sentence, *objects, "--json").stdout)
    assert list(done["start_m"]) == ["green cylinder", "red cube", "blue prism"]
    assert (np.diff([y for _, y, _ in done["start_m"].values()]) < 0).all()
    assert [(step["verb"], step["object"], step["other"]) for step in done["steps"]] == [
        ("put-on", "red cube", "blue prism"),
        ("touch", "green cylinder", None),
    ]
    assert not done["success"] and done["reason"].startswith("step 1: ")


@pytest.mark.parametrize(
    ("sentence", "asked"),
    [
        ("topple the leftmost cylinder", "topple .* cylinder"),
        ("slowly put the biggest pink one in the bowl", r"put-in pink .* bowl slow"),
        ("lift the cube that is behind the yellow bowl", "lift .* cube"),
    ],
)
def test_a_table_is_laid_for_the_sentence(run, sentence, asked):
    assert re.match(asked, execution.execute(run, sentence).asked)


@pytest.mark.parametrize(
    ("sentence", "objects", "message"),
    [
        ("do not lift the red cube", None, "unknown word 'do'"),
        ("lift red the", None, "no readings"),
        ("lift the red cube", ["red bowl", "blue cube"], "not one object of these"),
        ("lift the red one", ["red bowl", "blue cube"], "lift can't be done with such objects"),
        ("lift the red one", ["red cube"], "2 to 5 objects"),
    ],
)
def test_what_makes_no_sense_on_the_table_is_refused(run, sentence, objects, message):
    with pytest.raises(NicoError, match=message):
        execution.execute(run, sentence, objects)


def test_a_table_is_laid_for_the_words_of_a_free_sentence(open_corpus):
    world = World(open_corpus.curriculum)
    sentence = in_known_words(
        "Chuck the sky-blue brick at red, mate", open_corpus.manifest.vocabulary
    )
    for start in islice(free_tables(world, sentence, None, np.random.default_rng(0)), 5):
        assert "cyan cube" in [body.name for body in start.bodies]
        assert "red" in [body.colour for body in start.bodies]
