"""Each figure of a report is about the corpus that was asked about."""

import pytest

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from pvae import execution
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
    tried, rollout = [], scoring.rollout

    def watched(world, *arguments, **options):
        tried.append((world.curriculum.scenario, rollout(world, *arguments, **options)))
        return tried[-1][1]

    monkeypatch.setattr(scoring, "rollout", watched)
    monkeypatch.setattr(execution, "TRIALS", 1)
    monkeypatch.setattr(execution, "CONTROL_TRIALS", 1)
    metrics = evaluate(small_run, corpus, tmp_path / "out")
    held_out = {episode.action for episode in small_run.open_corpus().split(0)[1]}
    patterns = {trial.problem.plan.combination for _, trial in tried}
    assert patterns == {p for p in held_out if p.speed == "fast"}
    assert all(scenario == dim and "quickly" in trial.instruction for scenario, trial in tried)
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
