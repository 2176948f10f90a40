"""The paper's method (section 3.2): Gaussian naive Bayes with a uniform prior."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from grounding.methods.lessons import Examples

VARIANCE_SMOOTHING = 1e-9  # scikit-learn's, which the paper used


class GaussianBayes:
    """One group's classifier. The exponent is the usual one, without the printed π."""

    def __init__(self, taught: Sequence[Examples]) -> None:
        count = np.array([examples.count for examples in taught])
        self.mean = np.array([examples.mean for examples in taught])  # (adjectives, sensors)
        variance = np.array([examples.variance for examples in taught])
        shares = count / np.maximum(count.sum(axis=0), 1)
        overall = shares * (variance + (self.mean - (shares * self.mean).sum(axis=0)) ** 2)
        variance = variance + VARIANCE_SMOOTHING * overall.sum(axis=0).max()
        # Where scikit-learn divides by zero, because every demonstration is the same, no
        # sensor is used and the beliefs are even.
        self.used = (count > 0).all(axis=0) & (variance > 0).all(axis=0)
        self.variance = np.where(self.used, variance, 1.0)

    def beliefs(self, values: np.ndarray) -> np.ndarray:
        """Beliefs (rows, adjectives) for readings (rows, sensors)."""
        scores = [self._log_likelihoods(values, k).sum(axis=1) for k in range(len(self.mean))]
        return softmax(np.stack(scores, axis=1), axis=1)

    def evidence(self, values: np.ndarray, a: int, b: int) -> np.ndarray:
        """Each sensor's part (rows, sensors) of the log odds of adjective `a` against `b`."""
        return self._log_likelihoods(values, a) - self._log_likelihoods(values, b)

    def _log_likelihoods(self, values: np.ndarray, k: int) -> np.ndarray:
        with np.errstate(over="ignore"):
            squared = np.minimum((values - self.mean[k]) ** 2 / self.variance[k], 1e300)
        density = -0.5 * (np.log(2 * np.pi * self.variance[k]) + squared)
        return np.where(self.used & ~np.isnan(values), density, 0.0)
