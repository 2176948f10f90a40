"""Each figure of a report is about the corpus that was asked about."""

import json

import pytest

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from pvae import commands, execution
from pvae.cae_run import CaeRun
from pvae.evaluation import evaluate, figures
from pvae.training import train
from simulator import scoring
from simulator.generation import generate


def test_trials_take_place_in_the_world_of_the_corpus(
    small_run, scenario_from, tmp_path, monkeypatch
):
    dim = scenario_from(
        'groups = [["red", "blue"]]\nspeeds.fast = "quickly"\nvariation.lighting = 1'
    )
    corpus = Corpus(generate(dim, tmp_path / "dim", repeats=1, seed=7, workers=1).path)
    scores, score = [], scoring.score
    monkeypatch.setattr(
        scoring, "score", lambda *a, **k: scores.append(score(*a, **k)) or scores[-1]
    )
    monkeypatch.setattr(execution, "TRIALS", 8)
    monkeypatch.setattr(execution, "CONTROL_TRIALS", 1)
    metrics = evaluate(small_run, corpus, tmp_path / "out")
    held_out = {episode.action for episode in small_run.open_corpus().split(0)[1]}
    by_number = {episode.pattern_number: episode.combination for episode in corpus}
    tried = scores[0].table.dropna(subset="axis")
    assert {by_number[n] for n in tried.pattern} == {p for p in held_out if p.speed == "fast"}
    assert scores[0].record.scenario == dim and tried.instruction.str.contains("quickly").all()
    assert metrics["execute"]["seed"] == 7


def test_a_leak_is_told_beside_the_figure(published_corpus, small_run, brief_recipe, tmp_path):
    run = train(published_corpus, tmp_path, recipe=brief_recipe.with_steps(2))
    rows = figures(run.metrics)
    assert "the corpus leaks" in rows["Described, held out"]
    assert "216 test episodes, the trajectory is shared with training" in rows["Leaks"]
    assert small_run.metrics["leaks"] == [] and "Leaks" not in figures(small_run.metrics)


def test_objects_that_never_shared_a_table_are_refused(small_run, scenario_from):
    apart = scenario_from(
        'groups = [["red", "blue"], ["red", "green"]]\n[objects]\nred = {}\nblue = {}\ngreen = {}'
    )
    run = CaeRun(small_run.record.model_copy(update={"scenario": apart}), small_run.folder)
    with pytest.raises(
        NicoError, match=r"never saw blue, green on one table.*red, blue; red, green"
    ):
        execution.execute(run, "push blue slowly", ["blue", "green"])


def test_a_runs_folder_is_scored_as_its_training_was(nico, small_run, tmp_path):
    options = "--axis", "combinations", "--out", tmp_path, "--json"
    found = json.loads(nico("score", small_run.folder, "--trials", 6, *options).stdout)
    here = execution.score(small_run, trials=6)
    assert found["trials"] == 6 and scoring.Score(tmp_path).table.equals(here.table)
    with pytest.raises(NicoError, match="trained on what fold 1 tests"):
        execution.score(small_run, fold=1)
    with pytest.raises(NicoError, match="another hand"):
        execution.score(small_run, "open")


def test_evaluate_reports_each_control(small_run, capsys, tmp_path):
    commands.evaluate(small_run.folder, out=tmp_path / "out")
    assert "Control: carried out, colour altered" in capsys.readouterr().out
