"""Evaluating a run in both directions."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dataset.corpus import Corpus, Episode
from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import require_new
from dataset.plumbing.writing import write_atomically
from dataset.skills.library import SkillFile, SkillFiles, read_skill_files
from dataset.storage.leakage import leaks_of_fold
from dataset.tasks.listed.scenario import ListedScenario
from dataset.tasks.listed.splits import fold_plans
from dataset.tasks.sampled.folds import FoldKey
from dataset.tasks.sampled.scenario import OpenScenario
from pvae.execution import executed
from pvae.marking import Description, accuracy, accuracy_by_steps, accuracy_by_word, marker_for
from pvae.measures import joint_errors
from pvae.optimisation import threads_for
from pvae.paired import Actions
from pvae.run import Run

EVALUATION = "evaluation.json"
MAX_RECALLED = 750


def recalled_rows(count: int) -> slice:
    """The training episodes that are described, for the figure beside the held-out one."""
    return slice(None, None, 1 + (count - 1) // MAX_RECALLED)


def headline(
    run: Run, corpus: Corpus, training_actions: Actions, files: Sequence[SkillFile] = ()
) -> dict[str, Any]:
    """What `train` ends with, and stores as `metrics.json`."""
    training, test = corpus.split(run.record.fold)
    metrics = _measure(run, test, run.actions(test))[0]
    metrics["describe"]["train_accuracy"] = accuracy(
        marker_for(run, training[recalled_rows(len(training))]).describe(training_actions)
    )
    return metrics | {"execute": executed(run, corpus, files=files)}


def evaluate(
    run: Run,
    corpus: str | Path | Corpus | None = None,
    out: str | Path | None = None,
    replays: bool = False,
    skills: SkillFiles = (),
) -> dict[str, Any]:
    """Measure a run on held-out episodes, with controls, and draw its plots.

    The figures and plots go to `out`, by default a folder of the run's that is this corpus's own.
    """
    from pvae.plots import draw_plots

    corpus, files = run.open_corpus(corpus), read_skill_files(skills)
    corpus.require_intact()
    own = corpus.fingerprint == run.record.corpus_sha256
    folder = Path(
        out or run.folder / ("evaluation" if own else f"evaluation-{corpus.fingerprint[:6]}")
    )
    if out and not (folder / EVALUATION).is_file():
        require_new(folder)
    test = _held_out_episodes(run, corpus)
    with threads_for(run.record.recipe):
        actions = run.actions(test)
        metrics, descriptions = _measure(run, test, actions)
        plots = draw_plots(run, descriptions, actions)
        metrics["execute"] = executed(
            run, corpus, files=files, controls=True, replays=folder if replays else None
        )
    metrics["plots"] = list(plots)
    sentences = [
        {
            "episode": d.episode.index,
            "true": d.episode.descriptions[0],
            "predicted": d.sentence,
            "right": d.right,
        }
        for d in sorted(descriptions, key=lambda description: description.right)
    ]
    text = json.dumps(metrics | {"sentences": sentences}, indent=1)
    for name, data in {EVALUATION: text.encode(), **plots}.items():
        write_atomically(folder / name, data)
    return metrics | {"folder": str(folder)}  # not stored, since evaluations are shared


def figures(metrics: dict[str, Any]) -> dict[str, str]:
    """Metrics in words, a figure a row."""
    describe, errors, execute = metrics["describe"], metrics["nrmse"], metrics["execute"]
    rows = {
        "Described, held out": "{test_accuracy:.2%} of {test_episodes} episodes".format(**describe)
    }
    if metrics.get("leaks"):
        rows["Described, held out"] += ", but the corpus leaks, so this may be mere recall"
        rows["Leaks"] = "; ".join(metrics["leaks"])
    if "train_accuracy" in describe:
        rows["Described, training"] = f"{describe['train_accuracy']:.2%}"
    if len(describe.get("by_steps", ())) > 1:
        shares = (f"{name}: {share:.1%}" for name, share in describe["by_steps"].items())
        rows["Described, by steps"] = ", ".join(shares)
    rows["Described, by word"] = ", ".join(
        f"{s} {w['accuracy']:.1%}" for s, w in describe["by_word"].items()
    )
    if (covered := describe["wordings_covered"]) is not None:
        rows[f"Wordings covered in {describe['samples']} samples"] = f"{covered:.2%}"
    rows["Samples right"] = f"{describe['samples_right']:.2%}"
    if "success" in execute:
        low, high = execute["interval_95"]
        is_open = "unscored_skills" in execute
        held_out = (
            "held-out combinations" if is_open else f"{execute['patterns']} held-out patterns"
        )
        rows["Carried out"] = (
            f"{execute['success']:.2%} of {execute['trials']} trials on {held_out} "
            f"(95% interval {low:.1%} to {high:.1%})"
        )
        if is_open:
            shares = (f"{name} {share:.0%}" for name, share in execute["by_skill"].items())
            rows["Carried out, by steps"] = ", ".join(
                "{}: {success:.1%} of {trials}".format(name, **own)
                for name, own in execute.get("by_steps", {}).items()
            )
            rows["Carried out, one step"] = ", ".join(shares)
        if failures := execute.get("failures"):
            rows["Failures"] = ", ".join(f"{cause} {count}" for cause, count in failures.items())
        if "moved" in execute:
            rows["Carried out, object moved"] = "{success:.1%} of {trials}".format(
                **execute["moved"]
            )
        if execute.get("unscored_skills"):
            rows["Not tried without --skills"] = ", ".join(execute["unscored_skills"])
    else:
        rows["Carried out"] = f"not measured: {execute['skipped']}"
    if "wrong_sentence" in execute:
        for name, own in execute.get("controls", {}).items():
            true, altered = (own[key]["success"] for key in ("true", "altered"))
            rows[f"Control: carried out, {name} altered"] = (
                f"{altered:.0%} of {own['true']['trials']}, against {true:.0%} unaltered"
            )
        rows["Control: carried out, standing still"] = f"{execute['standing_still']:.2%}"
    return rows | {
        "nRMSE, first frame alone": f"{errors['first_frame']:.2%}",
        "nRMSE, recorded video": f"{errors['recorded_video']:.2%}",
        "Control: nRMSE, wrong sentence": (
            f"{errors['wrong_sentence_first_frame']:.2%} (first frame), "
            f"{errors['wrong_sentence_recorded_video']:.2%} (video)"
        ),
        "Control: nRMSE, standing still": f"{errors['standing_still']:.2%}",
    }


def _measure(
    run: Run, test: list[Episode], actions: Actions
) -> tuple[dict[str, Any], list[Description]]:
    marker = marker_for(run, test)
    descriptions = marker.describe(actions)
    describe = {
        "test_accuracy": accuracy(descriptions),
        "test_episodes": len(test),
        "by_steps": accuracy_by_steps(descriptions),
        "by_word": accuracy_by_word(descriptions),
        **marker.one_to_many(actions),
    }
    leaks = leaks_of_fold(test[0].corpus, run.record.fold)
    errors = joint_errors(run, test, actions)
    return {"describe": describe, "nrmse": errors, "leaks": leaks}, descriptions


def _held_out_episodes(run: Run, corpus: Corpus) -> list[Episode]:
    """Another corpus may have other folds, so its episodes are chosen by what the run held out."""
    run.require_readable(corpus)
    scenario, fold = run.record.scenario, run.record.fold
    if not scenario:
        return corpus.split(fold)[1]
    other = corpus.scenario
    if isinstance(scenario, OpenScenario):
        alike = corpus.manifest.held_out.get(f"fold{fold}") == FoldKey(scenario).held_out(fold)
        if not alike:
            raise NicoError(
                f"{corpus.location} has other skills, colours or shapes than {run.folder} learnt "
                "from, so its fold doesn't hold out the same combinations."
            )
        return corpus.split(fold)[1]
    patterns = {plan.combination for plan in fold_plans(scenario, fold)[1]}
    test = [episode for episode in corpus if episode.combination in patterns]
    if scenario.split.kind in ("words", "positions"):  # there, a pattern has episodes on both sides
        same = isinstance(other, ListedScenario) and other.split == scenario.split
        test = [episode for episode in test if same and episode.fold == fold]
    if not test:
        raise NicoError(f"{corpus.location} has no episode that {run.folder} held out.")
    return test
