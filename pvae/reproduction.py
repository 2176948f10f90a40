"""The paper's Table II, with one more method and one more column."""

import io
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from dataset.plumbing.console import progress
from dataset.tasks.task import FOLDS
from pvae.execution import generate
from pvae.recipes import FAST, ModelName, Recipe, VisionName
from pvae.training import train

MODELS: tuple[ModelName, ...] = ("prae", "pvae")
VISIONS: tuple[VisionName, ...] = ("regular", "separated")
# Training and test accuracy in per cent, as mean and deviation: Özdemir, Kerzel and Wermter (2021).
PUBLISHED = {
    (3, "prae", "regular"): ((33.33, 1.31), (33.56, 3.03)),
    (3, "pvae", "regular"): ((66.6, 1.31), (65.28, 6.05)),
    (3, "pvae", "separated"): ((100.0, 0.0), (90.28, 4.61)),
    (6, "prae", "regular"): ((33.64, 1.13), (33.3, 0.98)),
    (6, "pvae", "regular"): ((69.6, 0.46), (61.57, 2.01)),
    (6, "pvae", "separated"): ((100.0, 0.0), (100.0, 0.0)),
}
COLUMNS = {
    "train": "Training",
    "published_train": "Published",
    "test": "Test",
    "published_test": "Published",
    "executed": "Carried out",
}


def reproduce(
    out: str | Path = "runs/table-2",
    *,
    seed: int = 0,
    device: str = "auto",
    colours: Sequence[int] = (3, 6),
    repeats: int = 6,
    recipe: Recipe = FAST,
    workers: int = 1,
) -> list[dict[str, Any]]:
    """A row for each experiment and method, in per cent. Finished corpora and runs are kept.

    With several `workers`, a script must call this under `if __name__ == "__main__"`.
    """
    corpora = {
        count: generate(
            f"colours-{count}", Path(out, f"colours-{count}"), repeats=repeats, seed=seed
        ).path
        for count in colours
    }
    jobs = list(product(colours, VISIONS, range(FOLDS)))
    work = partial(_train_both, corpora, recipe=recipe, seed=seed, device=device)
    results = {}
    with ExitStack() as stack:
        run_all: Any = map
        if workers > 1:
            pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _begin_worker)
            run_all = stack.enter_context(pool).map
        advance = stack.enter_context(progress("Training the table's models", len(jobs)))
        for job, metrics in zip(jobs, run_all(work, jobs), strict=True):
            results[job] = metrics
            advance(1)
    return [
        _row(count, model, vision, [results[count, vision, fold][model] for fold in range(FOLDS)])
        for count, vision, model in product(colours, VISIONS, MODELS)
    ]


def _train_both(
    corpora: dict[int, Path], job: tuple[int, VisionName, int], **options: Any
) -> dict[str, Any]:
    """The metrics of a PRAE and a PVAE that share one fold's CAE."""
    (count, vision, fold), run, metrics = job, None, {}
    for model in MODELS:
        folder = f"{corpora[count]}-{model}-{vision}-fold-{fold}"
        run = train(
            corpora[count],
            folder,
            fold=fold,
            model=model,
            vision=vision,
            vision_from=run,
            **options,
        )
        metrics[str(model)] = run.metrics
    return metrics


def _begin_worker() -> None:
    """Make this process keep quiet, and end with its parent."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stderr = io.StringIO()
    threading.Thread(target=watch, daemon=True).start()


def as_markdown(rows: Sequence[dict[str, Any]]) -> str:
    lines = [["Colours", "Method", *COLUMNS.values()], ["---"] * (2 + len(COLUMNS))]
    for row in rows:
        cells = ("{:.2f} ± {:.2f}".format(*row[key]) if row[key] else "–" for key in COLUMNS)
        lines.append([str(row["colours"]), f"{row['model'].upper()}, {row['vision']} CAE", *cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _row(colours: int, model: str, vision: str, folds: list[dict[str, Any]]) -> dict[str, Any]:
    def spread(section: str, key: str) -> tuple[float, float]:
        percents = [100 * metrics[section][key] for metrics in folds]
        return float(np.mean(percents)), float(np.std(percents, ddof=1))

    published = PUBLISHED.get((colours, model, vision), (None, None))
    return {
        "colours": colours,
        "model": model,
        "vision": vision,
        "train": spread("describe", "train_accuracy"),
        "test": spread("describe", "test_accuracy"),
        "executed": spread("execute", "success"),
        "published_train": published[0],
        "published_test": published[1],
    }
