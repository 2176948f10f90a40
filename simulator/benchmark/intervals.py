"""95% intervals for trials that come in clusters, as those that share one table do."""

import numpy as np

Z = 1.959964


def share_interval(outcomes: np.ndarray, clusters: np.ndarray) -> tuple[float, float]:
    """Wilson's, for as many independent trials as would vary as these clusters do."""
    share, variance = outcomes.mean(), _variance_of_mean(outcomes, clusters)
    spread, least = share * (1 - share), len(np.unique(clusters))
    count = np.clip(spread / variance, least, len(outcomes)) if variance else least
    middle, half = share + Z**2 / (2 * count), Z * np.sqrt(spread / count + (Z / count) ** 2 / 4)
    low, high = np.clip((middle + np.array([-half, half])) / (1 + Z**2 / count), 0, 1)
    return float(min(low, share)), float(max(high, share))


def difference_interval(differences: np.ndarray, clusters: np.ndarray) -> tuple[float, float]:
    """Of paired differences from -1 to 1. As Agresti and Min (2005) do, it adds two trials that
    cancel out, so that a few trials which all agree don't give an interval of no width."""
    count = len(np.unique(clusters))
    padded = count + 2
    variance = (count**2 * _variance_of_mean(differences, clusters) + 1) / padded**2
    mean = differences.mean()
    middle = mean * count / padded
    half = Z * np.sqrt(variance + 2 * count * mean**2 / padded**3)
    return float(max(min(middle - half, mean), -1)), float(min(max(middle + half, mean), 1))


def _variance_of_mean(values: np.ndarray, clusters: np.ndarray) -> float:
    sums = np.bincount(np.unique(clusters, return_inverse=True)[1], values - values.mean())
    return float(np.square(sums).sum() / len(values) ** 2)
