"""Reading a corpus, an episode at a time. Neither Blender nor PyTorch is needed."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, Field

from dataset.episode import Episode as Episode
from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import UNFINISHED
from dataset.plumbing.records import parse
from dataset.storage.columns import ACTION, DEPTH, EYE, STATE, Column, read_as
from dataset.storage.files import MAX_METADATA_BYTES, DamagedFileError, Files
from dataset.storage.images import decode_frame
from dataset.storage.labels import Span, read_spans
from dataset.storage.manifest import (
    EPISODES,
    FORMAT_VERSION,
    INFO,
    MANIFEST,
    MAX_EPISODE_FRAMES,
    SHARD,
    Manifest,
)
from dataset.storage.reading import ShardReader, statistics_names
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Curriculum
from dataset.tasks.lexicon import Lexicon
from dataset.tasks.listed.patterns import Pattern
from dataset.tasks.listed.scenario import ListedScenario
from dataset.tasks.sampled.scenario import OpenScenario
from dataset.tasks.sections import choices

if TYPE_CHECKING:
    import pandas as pd

MAX_METADATA_VALUES = 200_000_000
LABELS = ("episode_index", "length", "descriptions", "tasks", "fold", "pattern", "repeat")
PLACES = ("data/chunk_index", "data/file_index", "dataset_from_index", "dataset_to_index")
DETAILS = ("start", "cameras", "reserved_descriptions", "draws", "first_draw")


class Info(BaseModel):
    total_episodes: int
    total_frames: int
    features: dict[str, Column] = Field(max_length=100)


class Corpus(Sequence[Episode]):
    """A finished corpus, at a path or an fsspec URL. `location` holds no credentials."""

    def __init__(self, location: str | Path) -> None:
        self.files = Files(location)
        self.location = self.files.location
        self.manifest = parse(Manifest, self._manifest_text(), self._name(MANIFEST), FORMAT_VERSION)
        self.scenario = self.manifest.scenario
        self.info = parse(Info, self.read_metadata(INFO), self._name(INFO))
        self.columns = self.info.features
        for name in {STATE, ACTION} - self.columns.keys():
            raise self.files.damaged(INFO, f"declares no column {name}")

    def __len__(self) -> int:
        return len(self._episodes)

    def __getitem__(self, index: Any) -> Any:
        return self._episodes[index]

    def episode(self, number: int) -> Episode:
        """An episode that a user has asked for by number."""
        if not 0 <= number < len(self):
            raise NicoError(f"there is no episode {number}; choose from 0 to {len(self) - 1}.")
        return self[number]

    @property
    def table(self) -> "pd.DataFrame":
        """The labels, with a row for each episode."""
        labels = [name for name in self._labels.column_names if not name.startswith("stats/")]
        details = self._details.to_pandas()
        return self._labels.select(labels).to_pandas().assign(**details)

    @cached_property
    def curriculum(self) -> Curriculum | None:
        """Its scenario's objects, sentences and built-in skills. No user's code is run."""
        return curriculum_of(self.scenario) if self.scenario else None

    def detail(self, episode: Episode, name: str) -> Any:
        """A cell of the episodes table that is read only on demand; None if the corpus lacks it."""
        if name not in self._details.column_names:
            return None
        return self._details[name][episode.index].as_py()

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.manifest.vocabulary, verbatim=EYE not in self.columns)

    @property
    def fingerprint(self) -> str:
        """A hash of all its files."""
        files = sorted((path, record.sha256) for path, record in self.manifest.files.items())
        return hashlib.sha256(repr(files).encode()).hexdigest()

    @property
    def folds(self) -> list[int]:
        return sorted({episode.fold for episode in self if episode.fold >= 0})

    def split(self, fold: int = 0) -> tuple[list[Episode], list[Episode]]:
        """A fold's training episodes and its test episodes."""
        if fold not in self.folds:
            raise NicoError(f"{self.location} has no fold {fold}; it has {choices(self.folds)}.")
        return [e for e in self if e.fold != fold], [e for e in self if e.fold == fold]

    def stream(
        self, episodes: Sequence[Episode], columns: Sequence[str]
    ) -> Iterator[tuple[Episode, dict[str, np.ndarray]]]:
        """Each episode with some of its columns, images as files. What is read is checked."""
        stored = [self._stored(column) for column in columns]
        for path, neighbours in groupby(episodes, lambda episode: episode.path):
            own = list(neighbours)
            for episode, cells in zip(own, self._reader.read(path, own, stored), strict=True):
                yield episode, {name: cells[key] for name, key in zip(columns, stored, strict=True)}

    def decode(self, episode: Episode, column: str, cells: np.ndarray) -> np.ndarray:
        """Cells from `stream` as numbers."""
        if (column := self._stored(column)).startswith(DEPTH):
            return cells.reshape(*cells.shape[:-1], *self.columns[EYE].shape[:2])
        if self.columns[column].dtype != "image":
            return cells
        try:
            return np.stack([decode_frame(cell, self.columns[column].shape) for cell in cells])
        except Exception as error:  # each decoder has errors of its own
            fault = f"has a frame in episode {episode.index} that doesn't decode ({error})"
            raise self.files.damaged(episode.path, fault) from error

    def require_intact(self) -> None:
        """Refuse a corpus with a missing, truncated or altered file."""
        for path, record in self.manifest.files.items():
            self.files.check(path, record)

    def require_present(self) -> None:
        """Refuse a corpus with a file that is missing or of another size. No shard is read."""
        self.files.check_sizes(self.manifest.files)

    def read_metadata(self, path: str) -> bytes:
        if path not in self.manifest.files:
            raise self.files.damaged(MANIFEST, f"has no hash for {path}")
        return self.files.read(path, self.manifest.files[path])

    def read_table(self, path: str, columns: Sequence[str] | None = None) -> pa.Table:
        """A Parquet file of metadata, once its footer has shown that it is of a sane size."""
        try:
            file = pq.ParquetFile(pa.BufferReader(self.read_metadata(path)))
            groups = [file.metadata.row_group(i) for i in range(file.num_row_groups)]
            values = sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
            size = sum(group.total_byte_size for group in groups)
            if values > MAX_METADATA_VALUES or size > 4 * MAX_METADATA_BYTES:
                raise self.files.damaged(path, "declares an absurd size")
            return file.read(columns, use_threads=False)
        except pa.ArrowException as error:
            raise self.files.damaged(path, f"can't be read ({error})") from None

    @cached_property
    def _reader(self) -> ShardReader:
        return ShardReader(self.files, self.manifest, self.columns, self._episodes, self._labels)

    @cached_property
    def _labels(self) -> pa.Table:
        statistics = statistics_names(self.columns) if self.files.remote else []
        return self.read_table(EPISODES, [*LABELS, *PLACES, *Pattern._fields, "steps", *statistics])

    @cached_property
    def _details(self) -> pa.Table:
        return self.read_table(EPISODES, DETAILS)

    @cached_property
    def _episodes(self) -> list[Episode]:
        try:
            episodes = list(self._list_episodes())
        except (KeyError, TypeError, ValueError, IndexError) as error:
            raise self.files.damaged(EPISODES, f"is not valid ({error!r})") from None
        found = len(episodes), sum(episode.length for episode in episodes)
        if found != (self.manifest.episodes, self.manifest.frames):
            raise self.files.damaged(EPISODES, f"has other totals than {MANIFEST}")
        return episodes

    def _list_episodes(self) -> Iterator[Episode]:
        first_in: dict[str, int] = {}
        frame = 0
        rows = (row for batch in self._labels.to_batches(1000) for row in batch.to_pylist())
        for number, row in enumerate(rows):
            index, length, descriptions, tasks, fold, pattern, repeat = (row[key] for key in LABELS)
            chunk, file, *span = (row[key] for key in PLACES)
            path = SHARD.format(chunk_index=chunk, file_index=file)
            if (
                index != number
                or span != [frame, frame + length]
                or path not in self.manifest.files
            ):
                raise ValueError(f"episode {number} is out of sequence or in an unlisted file")
            if not 2 <= length <= MAX_EPISODE_FRAMES or not descriptions:
                raise ValueError(f"episode {number} has {length} frames or no description")
            combination, steps = self._task_of(row)
            yield Episode(
                corpus=self,
                index=index,
                length=length,
                descriptions=descriptions,
                task=tasks[0],
                fold=int(fold),
                pattern_number=pattern,
                repeat=repeat,
                combination=combination,
                objects=tuple(row.get("objects", ())),
                steps=steps,
                chunk=chunk,
                path=path,
                row_group=number - first_in.setdefault(path, number),
                first_frame=frame,
            )
            frame += length

    def _task_of(self, row: dict[str, Any]) -> tuple[Pattern | None, list[Span]]:
        """An episode's pattern and steps, which must be among the scenario's."""
        scenario, combination, steps = self.scenario, None, read_spans(row.get("steps", ()))
        known = True
        if isinstance(scenario, ListedScenario):
            combination = Pattern(tuple(row["objects"]), row["target"], row["verb"], row["speed"])
            known = scenario.has(*combination)
            if known and "steps" not in row:  # version 1
                steps = [
                    Span(**vars(combination.step), first_frame=0, sentences=row["descriptions"])
                ]
            known = known and [span.step for span in steps] == [combination.step]
        elif isinstance(scenario, OpenScenario):
            known = all(scenario.has(step, len(row["objects"])) for step in steps)
        firsts = [step.first_frame for step in steps]
        in_order = firsts[:1] == [0] and all(a < b for a, b in pairwise([*firsts, row["length"]]))
        if scenario and not (known and in_order):
            raise ValueError(f"episode {row['episode_index']} has a label that the scenario lacks")
        return combination, steps

    def _manifest_text(self) -> bytes:
        try:
            return self.files.read(MANIFEST)
        except DamagedFileError as error:
            if not self.files.remote and (Path(self.location) / UNFINISHED).exists():
                raise NicoError(
                    f"{self.location} is unfinished; run the command that began it again."
                ) from None
            raise NicoError(
                f"{self.location} is no finished corpus: its {MANIFEST} {error.fault}."
            ) from None

    def _stored(self, column: str) -> str:
        for name in self.columns:
            if column in (name, read_as(name)):
                return name
        raise NicoError(f"{self.location} has no {column}; it has {choices(self.columns)}.")

    def _name(self, path: str) -> str:
        return f"{self.location}/{path}"
