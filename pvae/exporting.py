"""A corpus in the text layout of the paper's authors, with a run's visual features."""

import tempfile
from pathlib import Path

from dataset.corpus import Corpus
from dataset.nico2blocks import write_layout
from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import require_new
from dataset.plumbing.writing import writing_to
from dataset.storage.columns import STATE
from pvae.cae_run import CaeRun
from pvae.inputs import stream_features
from pvae.run import Run


def export_nico2blocks(corpus: Corpus, run: Run, out: str | Path) -> None:
    """The split is the run's fold, and joints go from 0 to 1 over their range in its training."""
    out = Path(out).expanduser()
    require_new(out)
    if not isinstance(run, CaeRun):
        raise NicoError(
            f"this layout holds a CAE's features, and {run.folder} has no CAE; "
            "train a run with --vision separated."
        )
    run.require_readable(corpus)
    corpus.require_intact()
    corpus.split(run.record.fold)
    low, span = run.paired.joint_low.numpy(), run.paired.joint_range.numpy()
    episodes = (
        (episode, (cells[STATE] - low) / span, features.numpy())
        for episode, cells, features in stream_features(corpus, corpus, run.vision, stride=1)
    )
    with writing_to(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=".unfinished-") as scratch:
            write_layout(Path(scratch), corpus.lexicon, run.record.fold, episodes)
            out.mkdir(exist_ok=True)
            for name in ("target", "vocabulary.txt"):
                Path(scratch, name).replace(out / name)
