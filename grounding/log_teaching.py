"""Teach a model from a log whose label column marks the demonstrations."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dataset.plumbing.errors import NicoError
from grounding.methods.lessons import Lesson
from grounding.methods.windows import feature_names, mixed_windows, sensor_name, windowed
from grounding.model import Model
from grounding.tables.columns import NUMBER, bookkeeping, column_key, counting, heading
from grounding.tables.logs import MISSING, Log
from grounding.talk.vocabulary import adjectives, meanings, plain


@dataclass(frozen=True)
class LogReport:
    """What was made of a log."""

    demonstrations: dict[str, dict[str, int]]  # by group and adjective
    unlabelled: int
    other_labels: dict[str, int]  # in no group, so counted as unlabelled
    sensors: list[str]
    not_sensors: dict[str, str]  # with the reason
    already_known: bool  # the model had learned from these very rows, and is unchanged

    def __str__(self) -> str:
        def listed(items: Mapping[str, object]) -> str:
            return ", ".join(f"{name} ({item})" for name, item in list(items.items())[:30])

        lines = [f"{group}: {listed(counts)}" for group, counts in self.demonstrations.items()]
        lines.append(f"Unlabelled readings: {self.unlabelled}")
        if self.other_labels:
            lines[-1] += f", with labels that are in no group: {listed(self.other_labels)}"
        lines.append(f"Sensors: {', '.join(self.sensors)}")
        if self.not_sensors:
            lines.append(f"Not sensors: {listed(self.not_sensors)}")
        if self.already_known:
            lines.append("The model already knew these rows.")
        return "\n".join(lines)


def teach_log(
    model: Model,
    path: str | Path,
    label: str = "adjective",
    mapping: Mapping[str, str] | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    recording: str | None = None,
    missing: Sequence[str] = (),
) -> LogReport:
    """Add a CSV or Parquet log to a model, in windows if the model has them.

    Args:
        label: The column of adjectives. Rows left blank are unlabelled readings.
        mapping: Adjectives by label value, where the labels aren't the adjectives themselves.
        ignore: Columns that are no sensors.
        keep: Columns that are sensors, although they look like times or row numbers.
        recording: The column of recordings, which windows never cross.
        missing: Cells that mean "no reading", such as "-200". The model remembers them.
    """
    missing = tuple(dict.fromkeys([*model.missing, *missing]))
    log = Log(Path(path), [label], missing)
    _require_header(log, label, mapping or {}, model)
    log.drop_empty_rows()
    label = log.require(label)
    recording = recording_column(log, recording, model)
    roles = {log.require(name): "ignored" for name in ignore}
    roles |= {label: "label"} | ({recording: "recording"} if recording else {})
    columns, not_sensors = _sensors(log, roles, [log.require(name) for name in keep])
    taught, labels, other_labels = _labels(log, label, mapping or {}, model)

    recordings = log.categories(recording)[0] if recording else None
    values = windowed(np.column_stack(list(columns.values())), model.window, recordings)
    if model.window > 1:
        labels[mixed_windows(labels, model.window, recordings)] = np.nan
    usable = ~np.isnan(values).all(axis=1)
    known = {sensor_name(name, model.window) for x in model.lessons for name in x.sensors}
    spelling = {column_key(name): name for name in sorted(known)}
    sensors = [name if name in known else spelling.get(column_key(name), name) for name in columns]
    names = feature_names(sensors, model.window)

    lessons, unlabelled = [], usable & np.isnan(labels)
    counts = {group: dict.fromkeys(adjectives(group), 0) for group, _ in taught}
    for code, (group, word) in enumerate(taught):
        if (rows := usable & (labels == code)).any():
            lessons.append(Lesson.of(group, word, names, values[rows], log=log.path.name))
            counts[group][word] = int(rows.sum())
    if unlabelled.any():
        lessons.append(Lesson.of(None, None, names, values[unlabelled], log=log.path.name))
    before = model.lessons
    model.lessons += tuple(lesson for lesson in lessons if lesson not in before)
    complete = model.fit().classifiers.keys()
    if not (complete & counts.keys() if counts or other_labels else complete):
        model.lessons = before
        seen = ", ".join([word for _, word in taught] + list(other_labels)[:10]) or "nothing"
        message = (
            f"column {label!r} of {path} must demonstrate two adjectives of "
            f"{' or '.join(model.groups)}, and it holds: {seen}. Name the adjectives with --pair, "
            "and translate labels with --map VALUE=ADJECTIVE."
        )
        if model.window > 1:
            message += " Windows with two labels in them are not used."
        raise NicoError(message)
    model.recording_column = recording or model.recording_column
    model.missing = missing
    return LogReport(
        demonstrations=counts,
        unlabelled=int(unlabelled.sum()),
        other_labels=other_labels,
        sensors=sensors,
        not_sensors=not_sensors,
        already_known=len(model.lessons) == len(before),
    )


def recording_column(log: Log, named: str | None, model: Model) -> str | None:
    """The column that is named, else the one the model was taught with, else "recording"."""
    return log.require(named) if named else log.find(model.recording_column or "recording")


def parse_mapping(entries: Sequence[str]) -> dict[str, str]:
    """Adjectives by label value, from entries like "1=occupied"."""
    for entry in entries:
        if "=" not in entry:
            raise NicoError(f"--map takes VALUE=ADJECTIVE, as in 1=occupied, not {entry!r}.")
    return {value: word for value, _, word in (entry.rpartition("=") for entry in entries)}


def _require_header(log: Log, label: str, mapping: Mapping[str, str], model: Model) -> None:
    """Refuse a "header" that is a demonstration: numbers beside one of the labels."""
    if mapping:
        is_label = _label_key(label) in map(_label_key, mapping)
    else:
        is_label = bool(meanings(label, model.groups))
    if is_label and any(NUMBER.fullmatch(heading(name)) for name in log.names):
        raise NicoError(
            f"{label!r} is a label in {log.path}, not the name of a column. "
            "Add a header that names the columns."
        )


def _sensors(
    log: Log, roles: Mapping[str, str], keep: Sequence[str]
) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    columns, not_sensors = {}, {}
    for index, name in enumerate(log.names):
        # A clock or an identifier is known by its name, however its values are spelled.
        reason = roles.get(name) or (None if name in keep else bookkeeping(name, index == 0))
        if not reason:
            values = log.numbers(name, required=name in keep)
            if not len(values):
                reason = "not numbers"
            elif name in keep or not (reason := counting(name, values)):
                columns[name] = values
        if reason and reason != "label":
            not_sensors[name] = reason
    if not columns:
        reasons = ", ".join(f"{name} ({reason})" for name, reason in not_sensors.items())
        raise NicoError(
            f"{log.path} has no sensor columns, only: {reasons or 'the labels'}. "
            "Use --keep for a column that is a sensor."
        )
    return columns, not_sensors


def _labels(
    log: Log, label: str, mapping: Mapping[str, str], model: Model
) -> tuple[list[tuple[str, str]], np.ndarray, dict[str, int]]:
    """The (group, adjective)s shown, each row's index (rows,) into them or NaN, and the rest."""
    translated = {_label_key(value): model.meaning(word) for value, word in mapping.items()}
    codes, texts = log.categories(label)
    found: list[tuple[str, str] | None] = []
    other: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
        known = meanings(text, model.groups)
        found.append(translated.get(_label_key(text)) or (model.meaning(text) if known else None))
        if not found[-1] and text.lower() not in MISSING:
            other[text] += count
    taught = [(g, word) for g in model.groups for word in adjectives(g) if (g, word) in found]
    indices = np.array([taught.index(meaning) if meaning else np.nan for meaning in found], float)
    return taught, indices[codes], dict(other.most_common(30))


def _label_key(text: str) -> str | float:
    """A label value as it is compared: 1, 1.0 and TRUE are the same."""
    with suppress(ValueError):
        return float(text.replace(",", "."))
    return {"true": 1.0, "false": 0.0}.get(plain(text), plain(text))
