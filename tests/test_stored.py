"""Files of each released format, as that release wrote them. They must open for ever."""

from pathlib import Path

import pytest

from dataset.corpus import Corpus
from dataset.verification import verify
from grounding.model import Model
from pvae.run import Run

STORED = Path(__file__).with_name("stored")


def test_corpus_format_1():
    assert verify(STORED / "corpus-1").ok
    episode = Corpus(STORED / "corpus-1")[0]
    assert episode.descriptions == ["push blue fast", "push azure fast"]
    assert episode.images.sum() == 15803561


def test_run_format_1():
    """Barely trained, and its CAE's weights are rounded so that the file compresses."""
    run = Run.load(STORED / "run-1")
    episode = run.open_corpus()[0]
    last_rad = run.plan(episode.task, episode.images[0], episode.joints[0])[-1]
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
