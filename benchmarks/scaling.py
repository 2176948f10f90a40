"""Time and memory of each command by corpus size: `python -m benchmarks.scaling [FOLDER]`."""

import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.measuring import header, nico, row, workspace
from dataset.corpus import Corpus
from dataset.plumbing.folders import require_new
from pvae.loading import Frames
from pvae.run import Run

CORPORA = {
    "Tiny (72 episodes)": ["--colours", "3", "--repeats", "1"],
    "Another scenario (432)": ["--scenario", str(Path(__file__).with_name("three-colours.toml"))],
    "Default (864)": [],
    "Ten times (8,640)": ["--repeats", "60"],
}


def measure(folder: Path, options: list[str]) -> dict[str, object]:
    corpus, run = folder / "corpus", folder / "run"
    found: dict[str, object] = {"`generate`": nico("generate", *options, "--out", corpus)}
    opened = Corpus(corpus)
    commands: dict[str, list[object]] = {
        "`generate --preview`": ["generate", *options, "--preview", "--out", folder / "sheet.png"],
        "`info`": ["info", corpus],
        "`verify`": ["verify", corpus],
        "`view CORPUS`": ["view", corpus, "--out", folder / "page"],
        "`export --format blend`": [
            "export",
            corpus,
            "--format",
            "blend",
            "--out",
            folder / "a.blend",
        ],
        "`train`": ["train", corpus, "--vision", "separated", "--out", run],
        "`evaluate`": ["evaluate", run],
        "`view RUN`": ["view", run, "--out", folder / "run-page"],
        "`describe`": ["describe", run, "--episode", 1],
        "`execute`, with a GIF": ["execute", run, opened[0].task, "--out", folder / "a.gif"],
        "`export --format nico2blocks`": [
            *("export", corpus, "--format", "nico2blocks", "--run", run, "--out", folder / "text")
        ],
        "`import` of that": ["import", folder / "text", "--out", folder / "imported"],
    }
    found |= {name: nico(*arguments) for name, arguments in commands.items()}
    model = Run.load(run)
    calls: dict[str, Callable[[], object]] = {
        "`len(Corpus(…))`": lambda: len(Corpus(corpus)),
        "`episode.images`": lambda: opened[0].images,
        "`run.describe(episode)`": lambda: model.describe(opened[0]),
        "`Frames(…)`": lambda: Frames(opened),
    }
    for name, call in calls.items():
        call()
        began = time.perf_counter()
        call()
        found[name] = f"{(time.perf_counter() - began) * 1e3:,.0f} ms"
    return found


if __name__ == "__main__":
    with workspace() as place:
        require_new(place)
        columns = [measure(place / str(n), options) for n, options in enumerate(CORPORA.values())]
        header("Work", *CORPORA)
        for work in columns[0]:
            row(work, *(column[work] for column in columns))
