"""Windows of rows: each sensor's mean and spread over the latest readings of a recording."""

from collections.abc import Sequence

import numpy as np

from grounding.methods.lessons import moments

_STATISTICS = (" (mean)", " (spread)")


def feature_names(sensors: Sequence[str], size: int) -> list[str]:
    """What the columns of `windowed` are called."""
    return [name + suffix for suffix in _STATISTICS for name in sensors] if size > 1 else [*sensors]


def sensor_name(feature: str, size: int) -> str:
    """The sensor that a feature is computed from."""
    return feature.rpartition(" (")[0] if size > 1 else feature


def one_window(values: np.ndarray) -> np.ndarray:
    """The features (1, 2 × sensors) of readings (rows, sensors) taken as a single window."""
    count, mean, variance = moments(values)
    spread = np.where(count > 1, np.sqrt(variance), np.nan)
    return np.concatenate([np.where(count > 0, mean, np.nan), spread])[None]


def windowed(values: np.ndarray, size: int, recordings: np.ndarray | None = None) -> np.ndarray:
    """Features (rows, 2 × sensors) for readings (rows, sensors); with size 1, the readings.

    A row's window is the `size` rows of its recording that end with it. The first rows of a
    recording share its first full window. `recordings` (rows,) may be interleaved.
    """
    if size == 1:
        return values
    mean, spread, low, high = _rolling(values, size, recordings, ("mean", "std", "min", "max"))
    # Running sums leave rounding error behind, which must not look like a change in a still sensor.
    still = low == high
    count = _rolling(values, size, recordings, ("count",))[0]
    spread = np.where(still, 0.0, spread * np.sqrt(1 - 1 / np.maximum(count, 1)))
    return np.hstack([np.where(still, low, mean), np.where(count > 1, spread, np.nan)])


def mixed_windows(labels: np.ndarray, size: int, recordings: np.ndarray | None) -> np.ndarray:
    """Which rows' windows (rows,) hold two different labels (rows,), NaN being no label."""
    low, high = _rolling(labels[:, None], size, recordings, ("min", "max"))
    return (low < high)[:, 0]


def _rolling(
    values: np.ndarray, size: int, recordings: np.ndarray | None, statistics: Sequence[str]
) -> list[np.ndarray]:
    import pandas as pd

    recordings = np.zeros(len(values), int) if recordings is None else recordings
    order = np.argsort(recordings, kind="stable")
    first, last = (
        np.searchsorted(recordings[order], recordings[order], side) for side in ("left", "right")
    )
    start = np.maximum(np.arange(len(values)) + 1 - size, first)

    class Bounds(pd.api.indexers.BaseIndexer):
        def get_window_bounds(
            self,
            num_values: int = 0,
            min_periods: int | None = None,
            center: bool | None = None,
            closed: str | None = None,
            step: int | None = None,
        ) -> tuple[np.ndarray, np.ndarray]:
            return start.astype(np.int64), np.minimum(start + size, last).astype(np.int64)

    rolling = pd.DataFrame(values[order]).rolling(Bounds(), min_periods=1)
    back = np.argsort(order)
    return [getattr(rolling, name)().to_numpy()[back] for name in statistics]
