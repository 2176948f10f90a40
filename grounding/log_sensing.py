"""Describe each row of a log."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dataset.plumbing.errors import NicoError
from grounding.log_teaching import recording_column
from grounding.methods.windows import feature_names, sensor_name, windowed
from grounding.model import Model
from grounding.tables.logs import Log
from grounding.talk.phrases import statement
from grounding.talk.vocabulary import adjectives

_BATCH_CELLS = 200_000


@dataclass(frozen=True)
class Descriptions:
    """Beliefs (rows, adjectives) and phrases by group, and the sensors that the log lacks."""

    beliefs: dict[str, np.ndarray]
    phrases: dict[str, list[str]]
    absent: list[str]

    def text(self, as_json: bool) -> Iterator[str]:
        """A line a row, many lines at a time."""
        rows = len(next(iter(self.phrases.values())))
        batches = (slice(start, start + 20_000) for start in range(0, rows, 20_000))
        for batch in batches:
            if as_json:
                parts = [self._json(group, batch) for group in self.beliefs]
                yield "".join(f"{{{', '.join(row)}}}\n" for row in zip(*parts, strict=True))
            else:
                said = list(zip(*(some[batch] for some in self.phrases.values()), strict=True))
                lines = {
                    row: statement(dict(zip(self.phrases, row, strict=True)), self.phrases) + "\n"
                    for row in set(said)
                }
                yield "".join(map(lines.__getitem__, said))

    def _json(self, group: str, batch: slice) -> list[str]:
        # Several times quicker than json.dumps of each row. Adjectives never hold a %.
        numbers = ", ".join(f"{json.dumps(word)}: %r" for word in adjectives(group))
        form = f'{json.dumps(group)}: {{"phrase": %s, "beliefs": {{{numbers}}}}}'
        said = self.phrases[group][batch]
        quoted = {phrase: json.dumps(phrase) for phrase in set(said)}
        columns = self.beliefs[group][batch].T.tolist()
        return [form % row for row in zip(map(quoted.get, said), *columns, strict=True)]


def sense_log(
    model: Model,
    path: str | Path,
    ignore: Sequence[str] = (),
    recording: str | None = None,
    missing: Sequence[str] = (),
) -> Descriptions:
    """Describe the rows of a CSV or Parquet log, whose columns are matched to sensors by name.

    `missing` are cells that mean "no reading", besides those that the model remembers.
    """
    fit = model.taught_fit()
    sensors = list(dict.fromkeys(sensor_name(name, model.window) for name in fit.sensors))
    log = Log(Path(path), sensors, [*model.missing, *missing])
    ignored = [log.require(name) for name in ignore]
    found = {name: column for name in sensors if (column := log.find(name)) not in (None, *ignored)}
    if not found:
        raise NicoError(f"{path} has none of the model's sensors: {', '.join(sensors)}.")
    if len(log.names) > len(found):  # else an empty row is the only way to write "all missing"
        log.drop_empty_rows()
    recording = recording_column(log, recording, model)
    recordings = log.categories(recording)[0] if recording and model.window > 1 else None
    values = np.column_stack([log.numbers(str(name), required=True) for name in found.values()])
    values, names = (
        windowed(values, model.window, recordings),
        feature_names([*found], model.window),
    )

    batches = np.array_split(values, 1 + len(values) * len(fit.sensors) // _BATCH_CELLS)
    parts = [model.beliefs(names, batch) for batch in batches]
    if not parts[0]:
        raise NicoError(f"no group was taught on the sensors in {path}: {', '.join(found)}.")
    beliefs = {group: np.concatenate([part[group] for part in parts]) for group in parts[0]}
    phrases = {group: model.phrases(group, rows) for group, rows in beliefs.items()}
    return Descriptions(beliefs, phrases, [name for name in sensors if name not in found])
