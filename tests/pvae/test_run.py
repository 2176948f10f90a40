"""A run's folder: what it holds, and what is checked when it is opened."""

import json
import shutil
from pathlib import Path

import pytest
import torch

from dataset.plumbing.errors import NicoError
from pvae import execution
from pvae.evaluation import evaluate
from pvae.run import Run
from pvae.training import train

FORMAT_1 = Path(__file__).parents[1] / "stored/run-1"


@pytest.fixture(params=["now", "format 1"])
def copy(request, small_run, tmp_path):
    source = small_run.folder if request.param == "now" else FORMAT_1
    return Path(shutil.copytree(source, tmp_path / "copy"))


def test_weights_that_are_half_zeros_are_refused(copy):
    weights = (copy / "model.safetensors").read_bytes()
    half = len(weights) // 2
    (copy / "model.safetensors").write_bytes(weights[:-half] + bytes(half))
    with pytest.raises(NicoError, match=r"model\.safetensors is missing or damaged"):
        Run.load(copy)


def test_truncated_metrics_are_named(copy):
    (copy / "metrics.json").write_bytes((copy / "metrics.json").read_bytes()[:-20])
    with pytest.raises(NicoError, match=r"metrics\.json is missing or damaged"):
        _ = Run.load(copy).metrics


def test_a_run_cloned_with_windows_line_ends_opens(copy):
    before = Run.load(copy).metrics
    for path in copy.glob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert Run.load(copy).metrics == before and "describe" in before


def test_loading_leaves_every_generator_alone(small_run, monkeypatch):
    seeded = []
    monkeypatch.setattr(torch.cuda, "manual_seed_all", seeded.append)
    monkeypatch.setattr(torch.mps, "manual_seed", seeded.append)
    before = torch.get_rng_state()
    Run.load(small_run.folder)
    assert not seeded and torch.equal(torch.get_rng_state(), before)


def test_a_run_finds_its_corpus_without_saying_where_it_is(
    small_corpus, brief_recipe, tmp_path, monkeypatch
):
    monkeypatch.setattr(execution, "blender_installed", lambda: False)
    private = Path(shutil.copytree(small_corpus.location, tmp_path / "alice/secret/corpus"))
    run = train(private, tmp_path / "public/run", recipe=brief_recipe)
    evaluate(run)
    texts = [path.read_text() for path in run.folder.rglob("*.json")]
    assert len(texts) == 3
    assert not any("alice" in text or tmp_path.name in text for text in texts)
    assert Run.load(run.folder).open_corpus().location == str(private)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another machine"))
    with pytest.raises(NicoError, match="name it with --corpus"):
        Run.load(run.folder).open_corpus()


def test_a_password_in_an_old_run_is_not_printed(tmp_path):
    record = Path(shutil.copytree(FORMAT_1, tmp_path / "run"), "run.json")
    url = "https://me:hunter2@example.org/cubes?token=abc123"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"corpus": [url]}))
    with pytest.raises(NicoError, match="cubes") as refusal:
        Run.load(record.parent).open_corpus()
    assert "hunter2" not in str(refusal.value) and "abc123" not in str(refusal.value)
