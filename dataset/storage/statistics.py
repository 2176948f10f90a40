"""The statistics that LeRobot scales columns by."""

from collections.abc import Sequence
from typing import Any

import numpy as np

Statistics = dict[str, list[Any]]
PERCENTILES = (1, 10, 50, 90, 99)


def measure(values: np.ndarray, frames: int) -> Statistics:
    """The statistics of values (N, ...) that stand for a number of frames."""
    by_column = np.moveaxis(values, 0, -1).astype(float, order="C")
    found = {name: getattr(by_column, name)(-1).tolist() for name in ("min", "max", "mean", "std")}
    return found | {"count": [frames]}


def quantiles(values: np.ndarray) -> Statistics:
    """Of values (N, width), by LeRobot's names."""
    found = np.percentile(values.astype(float), PERCENTILES, axis=0)
    return {f"q{share:02d}": own.tolist() for share, own in zip(PERCENTILES, found, strict=True)}


def combine(parts: Sequence[Statistics]) -> Statistics:
    """The statistics of several episodes together."""
    low, high, mean, std = (
        np.array([p[key] for p in parts]) for key in ("min", "max", "mean", "std")
    )
    counts = [part["count"][0] for part in parts]
    overall = np.average(mean, 0, counts)
    variance = np.average(std**2 + (mean - overall) ** 2, 0, counts)
    return {
        "min": low.min(0).tolist(),
        "max": high.max(0).tolist(),
        "mean": overall.tolist(),
        "std": np.sqrt(variance).tolist(),
        "count": [sum(counts)],
    }
