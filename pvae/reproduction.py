"""The paper's Table II, with one more method and one more column."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dataset.console import note
from dataset.patterns import FOLDS
from pvae.execution import generate
from pvae.recipes import FAST, ModelName, Recipe, VisionName
from pvae.run import Run
from pvae.training import train

METHODS: tuple[tuple[ModelName, VisionName], ...] = (
    ("prae", "regular"),
    ("pvae", "regular"),
    ("prae", "separated"),
    ("pvae", "separated"),
)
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
) -> list[dict[str, Any]]:
    """A row for each experiment and method, in per cent. Finished corpora and runs are kept."""
    rows = []
    for count in colours:
        corpus = generate(
            f"colours-{count}", Path(out, f"colours-{count}"), repeats=repeats, seed=seed
        ).path
        lenders: dict[tuple[VisionName, int], Run] = {}
        for model, vision in METHODS:
            results = []
            for fold in range(FOLDS):
                folder = Path(out, f"colours-{count}-{model}-{vision}-fold-{fold}")
                note(f"Training {folder}")
                run = train(
                    corpus,
                    folder,
                    fold=fold,
                    model=model,
                    vision=vision,
                    recipe=recipe,
                    seed=seed,
                    device=device,
                    vision_from=lenders.get((vision, fold)),
                )
                lenders[vision, fold] = run
                results.append(run.metrics)
            rows.append(_row(count, model, vision, results))
    return rows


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
