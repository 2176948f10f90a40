"""Why the robot answered as it did, and what it still needs to be shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from grounding.methods.robust import fit_groups
from grounding.methods.windows import sensor_name
from grounding.model import Model, Reading

MOST_REASONS = 3
CLEAR_SPREAD = 0.2  # of the gap between the means, in the demonstrations themselves
CLEAR_SEPARATION = 6.0  # and in the light of all other readings


@dataclass(frozen=True)
class Reason:
    """One sensor's part in the choice between the two most believed adjectives."""

    sensor: str
    value: float
    means: dict[str, float]  # by adjective
    favours: str
    share: float  # of all the evidence, for and against

    def __str__(self) -> str:
        usual = ", ".join(f"{word} {_brief(mean)}" for word, mean in self.means.items())
        return (
            f"{self.sensor} is {_brief(self.value)} ({usual}): {self.share:.0%} for {self.favours}"
        )


@dataclass(frozen=True)
class Question:
    """A request for a demonstration in which two senses don't change together."""

    group: str
    adjectives: tuple[str, str]
    senses: tuple[str, str]
    means: tuple[dict[str, tuple[float, float]], ...]  # for each sense, by sensor and adjective

    def __str__(self) -> str:
        (a, b), (first, second) = self.adjectives, self.senses
        one, other = (
            ", ".join(f"{sensor} about {_brief(mean[side])}" for sensor, mean in means.items())
            for side, means in enumerate(self.means)
        )
        return (
            f"Between '{a}' and '{b}', {first} and {second} have always changed together. "
            f"Can you show me {first} as in '{a}' ({one}) with {second} as in '{b}' ({other}), "
            "or the other way round, and say which it is?"
        )


def why(model: Model, reading: Reading | Sequence[Reading]) -> dict[str, list[Reason]]:
    """For each taught group, the sensors that count most in its answer, strongest first."""
    fit, reasons = model.fit(), {}
    for group, answer in model.describe(reading).items():
        values = fit.arrange(*model.features(reading))
        examples = fit.examples[group]
        words = list(examples)
        a, b = sorted(words, key=lambda word: -answer.beliefs[word])[:2]
        evidence = fit.classifiers[group].evidence(values, words.index(a), words.index(b))[0]
        shares = np.abs(evidence) / max(np.abs(evidence).sum(), 1e-300)
        reasons[group] = [
            Reason(
                sensor=fit.sensors[j],
                value=float(values[0, j]),
                means={word: float(examples[word].mean[j]) for word in (a, b)},
                favours=a if evidence[j] > 0 else b,
                share=float(shares[j]),
            )
            for j in np.argsort(-shares, kind="stable")[:MOST_REASONS]
            if shares[j] > 0.1 * shares.max()
        ]
    return reasons


def questions(model: Model) -> Iterator[Question]:
    """A question wherever two senses each tell two adjectives apart without fail.

    Sensors whose names agree up to a dot, like sonar.left and sonar.right, are one sense. One
    demonstration shows no "always", so each adjective needs two.
    """
    fit = model.fit()
    senses = [sensor_name(name, model.window).partition(".")[0] for name in fit.sensors]
    taught = {group: list(examples.values()) for group, examples in fit.examples.items()}
    for group, classifier in fit_groups(taught, fit.everything).items():
        words = list(fit.examples[group])
        for (a, b), contrast in classifier.contrasts.items():
            sides = taught[group][a], taught[group][b]
            gap = np.abs(sides[0].mean - sides[1].mean)
            spread = np.sqrt(sides[0].variance + sides[1].variance)
            clear = (contrast.overlap == 0) & (spread < CLEAR_SPREAD * gap)
            clear &= contrast.separation > CLEAR_SEPARATION
            clear &= np.minimum(sides[0].count, sides[1].count) > 1
            means: dict[str, dict[str, tuple[float, float]]] = {}  # the cleanest sense first
            for j in np.argsort(spread / np.where(clear, gap, 1), kind="stable"):
                if clear[j]:
                    both = float(sides[0].mean[j]), float(sides[1].mean[j])
                    means.setdefault(senses[j], {})[fit.sensors[j]] = both
            if len(means) > 1:
                first, second, *_ = means
                yield Question(
                    group, (words[a], words[b]), (first, second), (means[first], means[second])
                )


def _brief(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"
