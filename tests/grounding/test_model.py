import json

import numpy as np
import pytest

from dataset.plumbing.errors import NicoError
from grounding.figure import draw_figure, save_figure
from grounding.model import Model
from grounding.talk.phrases import PAPER_TEMPLATES, revised_templates


@pytest.fixture
def model():
    model = Model(["cold/hot", "near/far"])
    for word, celsius, lux in [("cold", 2, 7), ("cold", 4, None), ("hot", 30, 5), ("hot", 36, 9)]:
        model.teach(word, {"celsius": celsius, "lux": lux})
    return model


def test_a_saved_model_answers_alike_and_learns_on(model, tmp_path):
    model.save(tmp_path / "m.json")
    loaded = Model.load(tmp_path / "m.json")
    assert loaded.describe({"celsius": 13}) == model.describe({"celsius": 13})
    assert list(loaded.describe({"celsius": 13})) == ["cold/hot"]
    assert loaded.add_group("Cold / Warm / Hot") == "cold/warm/hot"
    assert loaded.describe({"celsius": 18})["cold/warm/hot"].beliefs["warm"] == 0
    loaded.teach("warm", {"celsius": 18})
    loaded.save(tmp_path / "m.json")
    assert (
        Model.load(tmp_path / "m.json").describe({"celsius": 18})["cold/warm/hot"].phrase == "warm"
    )


def test_saving_never_replaces_someone_elses_work(model, tmp_path):
    model.save(tmp_path / "m.json")
    other = Model.load(tmp_path / "m.json")
    other.teach("near", {"lux": 1})
    other.save(tmp_path / "m.json")
    for stale in (model, Model()):
        with pytest.raises(NicoError, match="left as it is"):
            stale.save(tmp_path / "m.json")
    assert Model.load(tmp_path / "m.json").lessons == other.lessons


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m: m.update(version=3), "version 3"),
        (lambda m: m.pop("format"), "not a model"),
        (lambda m: m["lessons"][0].update(adjective="wet"), "'wet', which is in no group"),
        (lambda m: m["lessons"][1]["readings"][0].pop(), "damaged at lessons.1"),
        (lambda m: m["lessons"][0].update(readings=[[np.nan, 1]]), "damaged at lessons.0"),
        (lambda m: m.update(templates={"1": "{a.__class__}"}), "not a template"),
    ],
)
def test_damaged_files_are_named(model, tmp_path, damage, message):
    model.save(path := tmp_path / "m.json")
    content = json.loads(path.read_text())
    damage(content)
    path.write_text(json.dumps(content))
    with pytest.raises(NicoError, match=message):
        Model.load(path)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda m: m.teach("wet", {"lux": 1}), "in no group"),
        (lambda m: m.teach("hot", {"lux": "high"}), "numbers"),
        (lambda m: m.teach("hot", {"lux": [1, 2]}), "numbers"),
        (lambda m: m.teach("hot", {"lux": None}), "missing"),
        (lambda m: m.describe({"sonar": 1}), "none of these sensors"),
        (lambda m: m.add_group("wet"), "not a group"),
        (lambda m: m.add_group("wet/wet"), "not a group"),
        (lambda m: m.add_group("done/undone"), "command"),
        (lambda m: m.add_group("a/{b}"), "not an adjective"),
    ],
)
def test_mistakes_change_nothing(model, mistake, message):
    before = model.groups, model.lessons
    with pytest.raises(NicoError, match=message):
        mistake(model)
    assert (model.groups, model.lessons) == before


def test_a_live_window_sees_spread():
    model = Model(["shaky/steady"], window=4)
    model.teach("shaky", [{"x": v} for v in (-5, 5, -5, 5)])
    model.teach("steady", [{"x": 0}] * 4)
    assert model.describe([{"x": v} for v in (6, -4, 4, -6)])["shaky/steady"].phrase == "shaky"
    with pytest.raises(NicoError, match="4 reading"):
        model.describe({"x": 0})


def test_thresholds_and_templates_must_agree():
    assert list(revised_templates(PAPER_TEMPLATES, "0.2,0.5", ())) == [0.2, 0.5, 1]
    for thresholds in ("0.2", "0.5,0.2", "0.1,0.3,2", "x", "nan,0.3,1"):
        with pytest.raises(NicoError):
            revised_templates(PAPER_TEMPLATES, thresholds, ())


def test_the_figure_shows_mean_differences_and_mean_variances(model, tmp_path):
    errors, bars = draw_figure(model, "hot/cold").axes[0].containers
    assert [bar.get_width() for bar in bars] == [30, 0]
    assert [np.ptp(line[:, 0]) / 2 for line in errors.lines[2][0].get_segments()] == [5, 2]
    assert save_figure(model, "cold/hot", tmp_path / "f.png").read_bytes()[1:4] == b"PNG"
    with pytest.raises(NicoError, match="exists"):
        save_figure(model, "cold/hot", tmp_path / "f.png")
    with pytest.raises(NicoError, match="not a taught pair"):
        draw_figure(model, "near/far")
