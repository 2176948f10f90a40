"""What tells two adjectives apart, sensor by sensor.

Every reading is first put on the line between the two means, with `b` at 0 and `a` at 1, so no
result depends on a sensor's unit or zero. The constants were chosen on development data; see
docs/grounding.md.
"""

import numpy as np

from grounding.methods.lessons import Examples

PRIOR_DEMONSTRATIONS = 1.5  # what the spread of the other readings counts for
PRIOR_VARIANCE = 0.02  # with no other readings to go by
STRAY_VARIANCE = 0.25  # the most that one of them adds
LEAST_SPREAD = 0.06
LEAST_SPREAD_FOR_RANK = 0.15  # so that no sensor looks perfect, and equally clean ones share
WEIGHT_POWER = 3
OVERLAP_PENALTY = 16.0
LOG_ODDS_PER_SPREAD = 1.4  # at a mean, for each spread that lies between the two
MOST_LOG_ODDS = 7.0
FLATNESS = 2.35  # how long the beliefs stay even around the boundary
TEMPERING = 0.3  # sensors are not as independent as naive Bayes takes them to be


class Contrast:
    """The log odds of adjective `a` against `b`.

    Attributes:
        separation: (sensors,) The squared gap between the means, over the squared spread.
        overlap: (sensors,) The share of pairs of demonstrations that lie in the wrong order.
        relevance: (sensors,) How well each sensor tells the two apart.
        discount: (sensors,) Below 1 where another group accounts for the sensor.
    """

    def __init__(self, a: Examples, b: Examples, means: np.ndarray, others: np.ndarray) -> None:
        """`means` (adjectives, sensors) are the group's. `others` (rows, sensors) are not."""
        self._count = np.array([a.count, b.count])
        least = np.maximum(1e-12 * np.abs([a.mean, b.mean]).max(axis=0), 1e-150)
        gap, spread = a.mean - b.mean, np.sqrt([a.variance, b.variance])
        apart = np.abs(gap) > np.maximum(least, 1e-5 * spread.max(axis=0))
        # A sensor whose means coincide can still speak through its spread.
        unit = np.where(apart, gap, spread.max(axis=0))
        self._usable = (self._count > 0).all(axis=0) & (np.abs(unit) > least)
        self._zero, self._unit = b.mean, np.where(self._usable, unit, 1.0)
        self._centre = np.array([apart, np.zeros_like(apart)], float)  # (2, sensors)

        squares = self._count * (spread / self._unit) ** 2 * self._usable
        variance = self._shrunk(squares, self._position(means), self._position(others))
        self._variance = variance + LEAST_SPREAD**2
        self._boundary = _boundary(variance)
        ranked = variance + LEAST_SPREAD_FOR_RANK**2
        self.separation = (self._usable & apart) / np.sqrt(ranked).mean(axis=0) ** 2
        self.overlap = _overlap(self._position(a.sample), self._position(b.sample))
        self.relevance = self.separation**WEIGHT_POWER * np.exp(-OVERLAP_PENALTY * self.overlap)
        self.discount = np.ones(len(gap))
        # Twice the Bhattacharyya distance, which also sees a difference in spread.
        unevenness = np.log(ranked.mean(axis=0) / np.sqrt(ranked.prod(axis=0)))
        self._distance = self._usable * (self.separation / 4 + unevenness)

    @property
    def weights(self) -> np.ndarray:
        """Each sensor's share (sensors,) of the answer."""
        return _shares(self.relevance * self.discount)

    def evidence(self, values: np.ndarray) -> np.ndarray:
        """Each sensor's part (rows, sensors) of the log odds. A missing reading's is 0."""
        position = self._position(values)
        present = ~np.isnan(position)
        position = np.where(present, position, 0.0)
        weights = self.weights

        # Where the demonstrations leave a gap, a reading inside it is neither adjective. Each
        # sensor votes from -1 to 1, and the odds stay even until the votes near either end.
        offset = position - self._boundary
        votes = np.clip(offset / np.where(offset > 0, 1 - self._boundary, self._boundary), -1, 1)
        heard = _shares(weights * present)
        votes *= heard
        sureness = np.minimum(LOG_ODDS_PER_SPREAD * np.sqrt(heard @ self.separation), MOST_LOG_ODDS)
        sureness *= present @ weights
        graded = votes * (sureness * np.abs(votes.sum(axis=1)) ** (FLATNESS - 1))[:, None]

        # Where even the best sensors overlap there is no such gap, and likelihoods do better.
        overlapping = min(1.0, 20 * self.overlap @ weights) if weights.any() else 1.0
        blend = overlapping / (1 + (self.separation @ weights / 3) ** 4)
        if not blend:
            return graded
        ratio = self._log_likelihood(position, 0) - self._log_likelihood(position, 1)
        powers = self._distance * self.discount
        powers *= TEMPERING / max(powers.max(), 1e-6)
        return (1 - blend) * graded + blend * powers * present * ratio

    def _log_likelihood(self, position: np.ndarray, side: int) -> np.ndarray:
        """The Student-t predictive, but for its constant."""
        count = np.maximum(self._count[side], 1)
        freedom = np.minimum(PRIOR_DEMONSTRATIONS + np.maximum(self._count, 1).mean(axis=0) - 1, 30)
        variance = self._variance[side] * (1 + 1 / count)
        squared = (position - self._centre[side]) ** 2 / variance
        return -0.5 * (np.log(variance) + (freedom + 1) * np.log1p(squared / freedom))

    def _position(self, values: np.ndarray) -> np.ndarray:
        # Rounded, so that readings which tie in one unit tie in every unit.
        return np.clip((values - self._zero) / self._unit, -1e6, 1e6).round(9)

    def _shrunk(self, squares: np.ndarray, means: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Variances (2, sensors), drawn towards the scatter of the other readings on each side.

        A sensor that a pair is about has its other readings close to one of the means as well.
        """

        def scatter(distances: np.ndarray, rows: np.ndarray, prior: np.ndarray) -> np.ndarray:
            total = np.where(rows, np.minimum(distances**2, STRAY_VARIANCE), 0).sum(axis=0)
            return (total + prior) / (rows.sum(axis=0) + 1)

        nearest = np.min([np.abs(others - mean) for mean in means], axis=0)
        overall = scatter(nearest, ~np.isnan(others), np.array(PRIOR_VARIANCE))
        # A reading that belongs to a third adjective of the group says nothing about these two.
        ours = np.minimum(*(np.abs(others - centre) for centre in self._centre)) <= nearest + 1e-6
        ours &= self._centre[0] != 0  # with one mean, there are no sides
        freedom = PRIOR_DEMONSTRATIONS + np.maximum(self._count - 1, 0)
        variance = np.zeros_like(squares)
        for _ in range(3):  # the boundary and the variances depend on each other
            above = others > _boundary(variance).round(9)
            priors = [
                scatter(others - centre, ours & side, overall)
                for centre, side in zip(self._centre, (above, ~above), strict=True)
            ]
            variance = (PRIOR_DEMONSTRATIONS * np.array(priors) + squares) / freedom
        return variance


def _boundary(variance: np.ndarray) -> np.ndarray:
    """The position (sensors,) that is equally many spreads from both means."""
    spread = np.sqrt(variance + LEAST_SPREAD**2)
    return np.clip(spread[1] / spread.sum(axis=0), 0.05, 0.95)


def _overlap(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """For each column, how often a value of `high` is below one of `low`. Ties count half."""
    shares = []
    for above, below in zip(high.T, np.sort(low.T), strict=True):
        above, below = above[~np.isnan(above)], below[~np.isnan(below)]
        ordered = sum(np.searchsorted(below, above, side).sum() for side in ("left", "right")) / 2
        shares.append(1 - ordered / (len(above) * len(below)) if len(above) * len(below) else 0.5)
    return np.array(shares)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-300)
