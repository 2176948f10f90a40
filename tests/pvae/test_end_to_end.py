"""The paper's first experiment with every default, through the command line."""

import json
from pathlib import Path

import pytest
from PIL import Image

RUN = "runs/colours-3"


@pytest.fixture(scope="module")
def folder(run_page, tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    run_page(Path(__file__).parents[2] / "docs/commands.md", folder)
    return folder


def test_the_default_model_meets_its_targets(folder):
    metrics = json.loads((folder / RUN / "metrics.json").read_text())
    assert metrics["describe"]["train_accuracy"] == metrics["describe"]["test_accuracy"] == 1
    assert metrics["describe"]["wordings_covered"] >= 0.95
    assert metrics["describe"]["samples_right"] >= 0.99
    assert metrics["execute"]["success"] >= 0.95


def test_it_describes(nico, folder):
    arguments = "describe", RUN, "--episode", 5, "--samples", 20, "--json"
    said = json.loads(nico(*arguments, cwd=folder).stdout)
    assert (
        len(said["sentences"]) == 20 and len(set(said["sentences"]) & set(said["descriptions"])) > 3
    )
    assert nico(*arguments[:4], cwd=folder).stdout.strip() in said["descriptions"]
    assert "0 to 431" in nico(*arguments[:3], 432, cwd=folder, status=1).stderr


def test_it_executes(nico, folder):
    arguments = "execute", RUN, "Pull the scarlet cube, quickly!", "--objects"
    done = json.loads(nico(*arguments, "Blue, red", "--out", "a.gif", "--json", cwd=folder).stdout)
    assert done["success"] and done["displacements_m"]["red"][0] < -0.03
    assert max(map(abs, done["displacements_m"]["blue"])) < 0.005
    with Image.open(folder / "a.gif") as gif:
        assert gif.size == (640, 264) and gif.n_frames > 10
    assert "blue, green" in nico(*arguments, "blue,green", cwd=folder, status=1).stderr


def test_the_controls_fail_where_the_model_succeeds(folder):
    metrics = json.loads((folder / "page/evaluation/evaluation.json").read_text())
    assert metrics["execute"]["wrong_sentence"] == metrics["execute"]["standing_still"] == 0
    errors = metrics["nrmse"]
    assert 3 * errors["first_frame"] < min(
        errors["wrong_sentence_first_frame"], errors["standing_still"]
    )
    assert len(list((folder / "page/evaluation").glob("*.png"))) == 5


def test_it_takes_one_sentence_after_another(nico, folder):
    lines = "push red fast\npush green fast\npull blue slowly\ndescribe\n"
    done = nico("execute", RUN, "--objects", "red,blue", "--json", input=lines, cwd=folder)
    pushed, absent, pulled, described = map(json.loads, done.stdout.splitlines())
    assert pushed["success"] and pushed["refused"] is None and "not on the table" in absent["error"]
    assert pulled["start_m"]["red"][0] > pushed["start_m"]["red"][0] + 0.03
    assert described == {"described": pulled["described"]}
