"""What a corpus holds, from its metadata alone."""

from collections import Counter
from typing import Any

from dataset.corpus import Corpus
from dataset.tasks.curriculum import Scenario
from dataset.tasks.sampled.scenario import OpenScenario
from dataset.tasks.sections import choices


def summarise(corpus: Corpus) -> dict[str, Any]:
    """A corpus that lacks any of its bytes is refused."""
    corpus.require_present()
    manifest, scenario = corpus.manifest, corpus.scenario
    tested = Counter(episode.fold for episode in corpus)
    return {
        "location": corpus.location,
        "format_version": manifest.format_version,
        "episodes": manifest.episodes,
        "frames": manifest.frames,
        "patterns": len({episode.pattern_number for episode in corpus}),
        "sentences": len({sentence for episode in corpus for sentence in episode.descriptions}),
        "vocabulary": manifest.vocabulary,
        "objects": _objects(scenario),
        "steps": dict(sorted(Counter(len(episode.steps) for episode in corpus).items())),
        "skills": _skills(corpus),
        "folds": {
            f"fold{fold}": {"train": len(corpus) - tested[fold], "test": tested[fold]}
            for fold in corpus.folds
        },
        "columns": {name: list(column.shape) for name, column in corpus.columns.items()},
        "bytes": sum(record.bytes for record in manifest.files.values()),
        "seed": manifest.seed,
        "renderer": manifest.renderer,
        "licence": manifest.licence,
        "command": manifest.command,
    }


def _objects(scenario: Scenario | None) -> list[str] | None:
    if isinstance(scenario, OpenScenario):
        return [f"{colour} {shape}" for colour in scenario.colours for shape in scenario.shapes]
    return list(scenario.objects) if scenario else None


def _skills(corpus: Corpus) -> dict[str, dict[str, Any]]:
    """How often each skill is done, and how often the expert succeeded at its first draw."""
    done = Counter(step.skill for episode in corpus for step in episode.steps)
    tries = Counter(
        (step["skill"], step["success"])
        for episode in corpus
        for step in corpus.detail(episode, "first_draw") or ()
    )
    order = corpus.scenario.skills if isinstance(corpus.scenario, OpenScenario) else sorted(done)
    found = {}
    for name in (name for name in order if done[name]):
        count = tries[name, True] + tries[name, False]
        share = tries[name, True] / count if count else None  # version 1 doesn't say
        found[name] = {"steps": done[name], "first_draw_success": share, "first_draws": count}
    return found


def in_words(summary: dict[str, Any]) -> dict[str, str]:
    """A summary as rows for people."""
    folds = (f"{name} {n['train']:,}/{n['test']:,}" for name, n in summary["folds"].items())
    columns = (
        f"{name} {'×'.join(map(str, s))}" for name, s in summary["columns"].items() if s != [1]
    )
    episodes = f"{summary['episodes']:,}, of {summary['patterns']:,} patterns"
    if max(summary["steps"]) > 1:
        counts = (f"{count:,} of {steps}" for steps, count in summary["steps"].items())
        episodes = f"{summary['episodes']:,}; by their steps, {choices(counts)}"
    skills = summary["skills"].items()
    first_draws = (f"{n} {s['first_draw_success']:.0%}" for n, s in skills if s["first_draws"])
    rows = {
        "Episodes": episodes,
        "Frames": f"{summary['frames']:,} ({summary['bytes'] / 1e6:,.1f} MB)",
        "Objects": choices(summary["objects"] or ()),
        "Steps": choices(f"{name} {skill['steps']:,}" for name, skill in skills),
        "Expert's first draw": choices(first_draws),
        "Language": f"{summary['sentences']:,} sentences from {len(summary['vocabulary'])} words",
        "Train/test": choices(folds),
        "Columns": choices(columns),
        "Licence": summary["licence"],
        "Made by": summary["command"],
    }
    return {name: value for name, value in rows.items() if value}
