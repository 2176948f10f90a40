"""The default method: a contrast for every two adjectives of a group, joined into beliefs."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from grounding.methods.contrast import Contrast
from grounding.methods.lessons import Examples

EXPLAINED_AWAY = 0.95  # the weight that a sensor loses when it is another group's best


class RobustBayes:
    """One group's classifier. `others` (rows, sensors) are the readings not labelled for it."""

    def __init__(self, taught: Sequence[Examples], others: np.ndarray) -> None:
        means = np.array([examples.mean for examples in taught])
        self.size = len(taught)
        self.contrasts = {
            (a, b): Contrast(taught[a], taught[b], means, others)
            for a, b in combinations(range(self.size), 2)
        }

    def beliefs(self, values: np.ndarray) -> np.ndarray:
        """Beliefs (rows, adjectives) for readings (rows, sensors)."""
        against = np.zeros((len(values), self.size))  # the odds of the strongest rival
        for (a, b), contrast in self.contrasts.items():
            odds = np.exp(np.clip(contrast.evidence(values).sum(axis=1), -30, 30))
            against[:, a] = np.maximum(against[:, a], 1 / odds)
            against[:, b] = np.maximum(against[:, b], odds)
        chances = 1 / (1 + against)
        return chances / chances.sum(axis=1, keepdims=True)

    def evidence(self, values: np.ndarray, a: int, b: int) -> np.ndarray:
        """Each sensor's part (rows, sensors) of the log odds of adjective `a` against `b`."""
        return self.contrasts[a, b].evidence(values) if a < b else -self.evidence(values, b, a)

    def claims(self) -> np.ndarray:
        """How much (sensors,) the group relies on each sensor: 1 for its best."""
        weights = np.array([contrast.weights for contrast in self.contrasts.values()])
        return (weights / np.maximum(weights.max(axis=1, keepdims=True), 1e-300)).max(axis=0)


def fit_groups(
    taught: Mapping[str, Sequence[Examples]], everything: Sequence[Examples]
) -> dict[str, RobustBayes]:
    """A classifier for each group. `everything` is all of `taught`, and any other readings."""
    groups = {}
    for name, own in taught.items():
        others = [e.sample for e in everything if not any(e is mine for mine in own)]
        groups[name] = RobustBayes(own, np.concatenate([own[0].sample[:0], *others]))
    # With few demonstrations, some sensor follows a pair by chance. If another pair is about
    # that sensor and this one has an alternative, the alternative is the better guess.
    for _ in range(2):
        for group in groups.values():
            left = [1 - EXPLAINED_AWAY * g.claims() for g in groups.values() if g is not group]
            for contrast in group.contrasts.values():
                contrast.discount = np.min([np.ones_like(contrast.discount), *left], axis=0)
    return groups
