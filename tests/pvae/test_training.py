import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from dataset.corpus import Corpus
from dataset.nico2blocks import import_corpus
from dataset.plumbing.errors import NicoError
from pvae import choosing, execution, optimisation, reproduction, training
from pvae.evaluation import evaluate
from pvae.exporting import export_nico2blocks
from pvae.recipes import FAST_ON_FEATURES, PAPER
from pvae.run import Run
from pvae.training import train


@pytest.fixture
def no_simulator(monkeypatch):
    monkeypatch.setattr(execution, "blender_installed", lambda: False)


def weights(run):
    return (run.folder / "model.safetensors").read_bytes()


@pytest.mark.parametrize("stop_at", [12, 55])
def test_an_interrupted_run_resumes_to_the_same_weights(
    small_corpus, small_run, brief_recipe, tmp_path, monkeypatch, no_simulator, stop_at
):
    steps, learning_rate = [], optimisation.learning_rate

    def interrupt(*arguments):
        steps.append(1)
        if len(steps) == stop_at:
            raise KeyboardInterrupt
        return learning_rate(*arguments)

    monkeypatch.setattr(optimisation, "CHECKPOINT_EVERY_S", 0)
    monkeypatch.setattr(optimisation, "learning_rate", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train(small_corpus, tmp_path, recipe=brief_recipe)
    with pytest.raises(NicoError, match="unfinished"):
        Run.load(tmp_path)
    with pytest.raises(NicoError, match="fold 0, not 1"):
        train(small_corpus, tmp_path, recipe=brief_recipe, fold=1)
    run = train(small_corpus, tmp_path, recipe=brief_recipe)
    assert len(steps) == 30 + 60 + 1 and weights(run) == weights(small_run)
    assert "not installed" in run.metrics["execute"]["skipped"]
    assert run.metrics["describe"] == small_run.metrics["describe"]


def test_nothing_is_learnt_from_the_test_fold(small_corpus, brief_recipe, tmp_path, monkeypatch):
    read, stream = set(), Corpus.stream

    def watched(corpus, episodes, columns):
        read.update(episode.fold for episode in episodes)
        return stream(corpus, episodes, columns)

    monkeypatch.setattr(Corpus, "stream", watched)
    monkeypatch.setattr(training, "headline", lambda *_: {})
    train(small_corpus, tmp_path, recipe=brief_recipe, fold=2)
    assert read == {0, 1, 3}


def test_a_damaged_shard_is_refused_by_name(nico, corpus_copy, tmp_path):
    shard = corpus_copy / "data/chunk-002/file-000.parquet"
    shard.write_bytes(shard.read_bytes()[:-1])
    assert f"{shard} is truncated" in nico("train", corpus_copy, status=1, cwd=tmp_path).stderr
    assert not (tmp_path / "runs").exists()


def test_a_moved_run_still_describes_and_executes(small_run, small_corpus, tmp_path):
    run = Run.load(shutil.copytree(small_run.folder, tmp_path / "déplacé"))
    assert run.describe(run.open_corpus()[3]) == small_run.describe(small_corpus[3])
    here, there = (execution.execute(r, "push red fast", ["red", "blue"]) for r in (run, small_run))
    np.testing.assert_array_equal(here.recording.actions_rad, there.recording.actions_rad)
    record = run.folder / "run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 4}))
    with pytest.raises(NicoError, match="format version 4"):
        Run.load(run.folder)


def test_the_paper_recipe_trains_and_acts_on_live_video(small_corpus, tmp_path, no_simulator):
    brief = PAPER.with_steps(2, vision_steps=1).model_dump()
    brief["vision"]["schedule"]["batch"] = 4
    run = train(small_corpus, tmp_path, recipe=type(PAPER)(**brief))
    actions = execution.execute(run, "push red fast").recording.actions_rad
    assert actions.shape == (100, 5) and np.ptp(actions, axis=0).min() > 0


def test_an_exported_corpus_is_imported_and_trained_on(
    small_corpus, small_run, brief_recipe, tmp_path
):
    export_nico2blocks(small_corpus, small_run, tmp_path / "text")
    assert np.loadtxt(next(tmp_path.glob("text/target/language_test/*/*"))).shape == (40, 15)
    corpus = import_corpus(tmp_path / "text", tmp_path / "corpus")
    trained, tested = corpus.split(0)
    held_out = sorted(small_corpus.split(0)[1], key=lambda e: (-e.length, e.pattern))
    assert [e.descriptions[0] for e in tested] == [e.descriptions[0] for e in held_out]
    joints = np.concatenate([episode.joints for episode in trained])
    assert np.abs(joints.min(0)).max() < 0.02 and np.abs(joints.max(0) - 1).max() < 0.02
    original = held_out[0]
    features = small_run.see(original.images[0])[0]
    np.testing.assert_allclose(tested[0].read("observation.features")[0], features, atol=1e-3)
    run = train(corpus, tmp_path / "run", recipe=brief_recipe)
    assert list(evaluate(run)["describe"]["by_word"]) == ["word 1", "word 2", "word 3"]
    with pytest.raises(NicoError, match="no world"):
        execution.execute(run, "push red fast")
    with pytest.raises(NicoError, match=r"no observation\.images\.eye"):
        evaluate(small_run, corpus)


def test_reproduce_shares_autoencoders_and_resumes(brief_recipe, tmp_path, monkeypatch):
    monkeypatch.setattr(reproduction, "FOLDS", 2)
    monkeypatch.setattr(execution, "TRIALS", 1)
    options = {"colours": [3], "repeats": 1, "recipe": brief_recipe.with_steps(3, 3)}
    fitted, fit_vision = [], training.fit_vision
    monkeypatch.setattr(training, "fit_vision", lambda *a: fitted.append(1) or fit_vision(*a))
    rows = reproduction.reproduce(tmp_path, **options)
    assert len(rows) == len(fitted) == 4
    written = {path: path.stat().st_mtime_ns for path in Path(tmp_path).glob("*/model.safetensors")}
    assert reproduction.reproduce(tmp_path, workers=2, **options) == rows and len(written) == 8
    assert all(path.stat().st_mtime_ns == time for path, time in written.items())
    assert "90.28 ± 4.61" in reproduction.as_markdown(rows)


def test_auto_prefers_an_accelerator(monkeypatch):
    with pytest.raises(NicoError, match="choose from auto"):
        optimisation.pick_device("abacus")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert optimisation.pick_device().type == "cuda"


def test_a_truncated_or_zeroed_checkpoint_is_named(
    small_corpus, brief_recipe, tmp_path, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(training, "fit_paired", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train(small_corpus, tmp_path, recipe=brief_recipe)
    checkpoint = tmp_path / ".unfinished/vision.safetensors"
    whole = checkpoint.read_bytes()
    for damaged in (whole[:-1000], whole[:-1000] + bytes(1000)):
        checkpoint.write_bytes(damaged)
        with pytest.raises(NicoError, match=r"vision\.safetensors is damaged; delete it"):
            train(small_corpus, tmp_path, recipe=brief_recipe)


def test_an_alternative_is_chosen_on_training_episodes_alone(
    published_corpus, tmp_path, monkeypatch
):
    judged, scores = [], iter([0.5, 0.7, 0.6])

    def accuracy(descriptions):
        judged.extend(description.episode for description in descriptions)
        return next(scores)

    monkeypatch.setattr(choosing, "accuracy", accuracy)
    brief = FAST_ON_FEATURES.with_steps(4)
    brief = brief.model_copy(
        update={"alternatives": tuple(a.with_steps(4) for a in brief.alternatives)}
    )
    run = Run.load(train(published_corpus, tmp_path, recipe=brief).folder)
    assert run.recipe.whitening == "all frames" and run.paired.feature_scale.shrinkage.any()
    assert judged and all(episode.fold != 0 for episode in judged)
