"""The model that a robot teaches and asks. It sees named readings and nothing else."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from dataset.plumbing.errors import NicoError
from grounding.methods.gaussian import GaussianBayes
from grounding.methods.lessons import LARGEST_READING, Examples, Lesson
from grounding.methods.robust import RobustBayes, fit_groups
from grounding.methods.windows import feature_names, one_window
from grounding.model_file import (
    Method,
    ModelFile,
    checked_method,
    read_model_file,
    write_model_file,
)
from grounding.talk.phrases import PAPER_TEMPLATES, checked_templates, phrases
from grounding.talk.vocabulary import adjectives, meanings, parse_group, qualified

Reading = Mapping[str, float | None]
"""Values by sensor name. None, NaN, infinity and an absent name are missing readings."""


@dataclass(frozen=True)
class Answer:
    """What the robot says of one group. The beliefs, by adjective, sum to 1."""

    phrase: str
    beliefs: dict[str, float]


@dataclass(frozen=True)
class Fit:
    """What has been learned, for each group with demonstrations of at least two adjectives."""

    sensors: list[str]
    examples: dict[str, dict[str, Examples]]  # by group and taught adjective
    everything: list[Examples]  # those, and all other readings
    classifiers: Mapping[str, GaussianBayes | RobustBayes]

    def arrange(self, names: Sequence[str], values: np.ndarray) -> np.ndarray:
        """Values (rows, names) as (rows, sensors), with NaN for the sensors not named."""
        column = {name: index for index, name in enumerate(names)}
        if not column.keys() & self.sensors:
            raise NicoError(
                f"none of these sensors was taught: {', '.join(names)}. "
                f"The model knows {', '.join(self.sensors)}."
            )
        padded = np.column_stack([values, np.full(len(values), np.nan)])
        return padded[:, [column.get(name, -1) for name in self.sensors]]


class Model:
    """Groups of adjectives, and the lessons that ground them.

    Args:
        groups: Such as "heavy/light" or "cold/warm/hot". More can be added later.
        method: "robust", or "paper" for Gaussian naive Bayes.
        templates: Phrases by threshold, as in `PAPER_TEMPLATES`.
        window: Above 1, `teach`, `observe` and `describe` take that many readings at a time.
    """

    def __init__(
        self,
        groups: Iterable[str] = (),
        method: Method = "robust",
        templates: Mapping[float, str] = PAPER_TEMPLATES,
        window: int = 1,
    ) -> None:
        if window < 1:
            raise NicoError(f"a window holds at least one reading, not {window}.")
        self.method, self.templates = checked_method(method), checked_templates(templates)
        self.window = window
        self.recording_column: str | None = None
        self.missing: tuple[str, ...] = ()  # cells that mean "no reading" in its logs
        self.groups: tuple[str, ...] = ()
        self.lessons: tuple[Lesson, ...] = ()
        self._files: dict[Path, bytes] = {}
        self._fitted: tuple[object, Fit] | None = None
        for group in [groups] if isinstance(groups, str) else groups:
            self.add_group(group)

    def add_group(self, text: str) -> str:
        """Add a group and return its name. cold/warm/hot extends cold/hot, keeping its lessons."""
        group = parse_group(text)
        words = set(adjectives(group))
        for known in self.groups:
            if words <= set(adjectives(known)):
                return known
        names = {known: group if words > {*adjectives(known)} else known for known in self.groups}
        self.groups = tuple(dict.fromkeys([*names.values(), group]))
        self.lessons = tuple(
            lesson.model_copy(update={"group": names[lesson.group]}) if lesson.group else lesson
            for lesson in self.lessons
        )
        return group

    def meaning(self, word: str) -> tuple[str, str]:
        """The one (group, adjective) that a word stands for."""
        found = meanings(word, self.groups)
        if len(found) > 1:
            choices = " or ".join(repr(qualified(a, group, self.groups)) for group, a in found)
            raise NicoError(f"{word!r} is in more than one group. Write {choices}.")
        if not found:
            known = ", ".join(self.groups) or "none"
            raise NicoError(f"{word!r} is in no group. The groups are: {known}.")
        return found[0]

    def teach(self, word: str, reading: Reading | Sequence[Reading]) -> None:
        """Learn from one demonstration of an adjective."""
        self.demonstrate(*self.meaning(word), reading)

    def observe(self, reading: Reading | Sequence[Reading]) -> None:
        """Note an unlabelled reading. These show how much each sensor varies by itself."""
        self.demonstrate(None, None, reading)

    def demonstrate(
        self, group: str | None, adjective: str | None, reading: Reading | Sequence[Reading]
    ) -> None:
        """`teach`, for a word whose meaning has been settled."""
        names, values = self.features(reading)
        if np.isnan(values).all():
            raise NicoError("every reading is missing, so there is nothing to learn from.")
        self.lessons += (Lesson.of(group, adjective, names, values),)

    def undo(self) -> Lesson:
        """Forget the latest demonstration, and return it."""
        for index, lesson in reversed(list(enumerate(self.lessons))):
            if lesson.adjective and not lesson.log:
                self.lessons = self.lessons[:index] + self.lessons[index + 1 :]
                return lesson
        raise NicoError("there is no demonstration to undo.")

    def describe(self, reading: Reading | Sequence[Reading]) -> dict[str, Answer]:
        """An answer for each taught group."""
        return {
            group: Answer(
                self.phrases(group, beliefs)[0],
                dict(zip(adjectives(group), beliefs[0].tolist(), strict=True)),
            )
            for group, beliefs in self.beliefs(*self.features(reading)).items()
        }

    def beliefs(self, names: Sequence[str], values: np.ndarray) -> dict[str, np.ndarray]:
        """Beliefs (rows, adjectives) for features (rows, names), by taught group.

        A group taught only on other sensors is left out. An untaught adjective has belief 0.
        """
        fit, result = self.fit(), {}
        if fit.classifiers:
            values = fit.arrange(names, values)
        for group, classifier in fit.classifiers.items():
            counts = sum(examples.count for examples in fit.examples[group].values())
            if np.any(counts * np.isin(fit.sensors, names)):
                words = adjectives(group)
                result[group] = np.zeros((len(values), len(words)))
                taught = [words.index(word) for word in fit.examples[group]]
                result[group][:, taught] = classifier.beliefs(values)
        return result

    def phrases(self, group: str, beliefs: np.ndarray) -> list[str]:
        """A phrase for each row of a group's beliefs (rows, adjectives)."""
        return phrases(beliefs, adjectives(group), self.templates)

    def features(self, reading: Reading | Sequence[Reading]) -> tuple[list[str], np.ndarray]:
        """The names and values (1, names) of a reading, or of a window of them."""
        rows = [reading] if hasattr(reading, "keys") else list(reading)
        if len(rows) != self.window:
            raise NicoError(
                f"this model takes {self.window} reading(s) at a time, and was given {len(rows)}."
            )
        try:
            tables = [{str(name): value for name, value in dict(row).items()} for row in rows]
            names = list(dict.fromkeys(name for row in tables for name in row))
            values = np.array([[row.get(name) for name in names] for row in tables], dtype=float)
            values = values.reshape(len(rows), len(names))
        except (TypeError, ValueError, OverflowError) as error:
            raise NicoError(f"a reading maps sensor names to numbers ({error}).") from None
        values[~(np.abs(values) <= LARGEST_READING)] = np.nan
        return feature_names(names, self.window), one_window(values) if len(rows) > 1 else values

    def fit(self) -> Fit:
        """The classifiers for the lessons so far."""
        state = (self.method, self.groups, self.lessons)
        if self._fitted is None or self._fitted[0] != state:
            self._fitted = state, self._fit()
        return self._fitted[1]

    def taught_fit(self) -> Fit:
        """`fit`, for callers that have nothing to do unless something has been taught."""
        if not self.fit().classifiers:
            raise NicoError("nothing is taught yet. Demonstrate both adjectives of a pair.")
        return self.fit()

    def _fit(self) -> Fit:
        sensors = list(dict.fromkeys(name for lesson in self.lessons for name in lesson.sensors))
        lessons = defaultdict(list)
        for lesson in self.lessons:
            lessons[lesson.group, lesson.adjective].append(lesson)
        merged = {key: Examples.of(some, sensors) for key, some in lessons.items()}
        examples = {
            group: {word: merged[group, word] for word in words}
            for group in self.groups
            if len(words := [word for word in adjectives(group) if (group, word) in merged]) > 1
        }
        taught = {group: list(by_word.values()) for group, by_word in examples.items()}
        everything = list(merged.values())
        if self.method == "paper":
            classifiers = {group: GaussianBayes(some) for group, some in taught.items()}
            return Fit(sensors, examples, everything, classifiers)
        return Fit(sensors, examples, everything, fit_groups(taught, everything))

    def save(self, path: str | Path) -> None:
        """Write the model as JSON. It replaces only a file that it came from or wrote itself."""
        path = Path(path).resolve()
        content = ModelFile(
            method=self.method,
            templates=self.templates,
            window=self.window,
            recording_column=self.recording_column,
            missing=self.missing,
            groups=list(self.groups),
            lessons=list(self.lessons),
        )
        self._files[path] = write_model_file(path, content, self._files.get(path))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a saved model, to use it or to teach it more."""
        content, stored = read_model_file(Path(path))
        model = cls(content.groups, content.method, content.templates, content.window)
        model.lessons, model.recording_column = tuple(content.lessons), content.recording_column
        model.missing = content.missing
        model._files[Path(path).resolve()] = stored
        return model
