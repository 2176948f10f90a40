"""What a corpus holds, from its metadata alone."""

from collections import Counter
from typing import Any

from dataset.corpus import Corpus
from dataset.tasks.listed.scenario import choices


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
        "patterns": len({episode.pattern for episode in corpus}),
        "sentences": len({sentence for episode in corpus for sentence in episode.descriptions}),
        "vocabulary": manifest.vocabulary,
        "objects": list(scenario.objects) if scenario else None,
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


def in_words(summary: dict[str, Any]) -> dict[str, str]:
    """A summary as rows for people."""
    folds = (f"{name} {n['train']:,}/{n['test']:,}" for name, n in summary["folds"].items())
    columns = (
        f"{name} {'×'.join(map(str, s))}" for name, s in summary["columns"].items() if s != [1]
    )
    rows = {
        "Episodes": f"{summary['episodes']:,}, of {summary['patterns']:,} patterns",
        "Frames": f"{summary['frames']:,} ({summary['bytes'] / 1e6:,.1f} MB)",
        "Objects": choices(summary["objects"] or ()),
        "Language": f"{summary['sentences']:,} sentences from {len(summary['vocabulary'])} words",
        "Train/test": choices(folds),
        "Columns": choices(columns),
        "Licence": summary["licence"],
        "Made by": summary["command"],
    }
    return {name: value for name, value in rows.items() if value}
