"""Reading a corpus, an episode at a time. Neither Blender nor PyTorch is needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, Field

from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import UNFINISHED
from dataset.plumbing.records import parse
from dataset.storage.columns import ACTION, EYE, OBJECT_POSES, STATE, Column
from dataset.storage.files import MAX_METADATA_BYTES, DamagedFileError, Files
from dataset.storage.images import decode_frame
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
from dataset.tasks.lexicon import Lexicon
from dataset.tasks.listed.patterns import Pattern
from dataset.tasks.listed.scenario import choices
from dataset.tasks.listed.splits import Label

if TYPE_CHECKING:
    import pandas as pd

MAX_METADATA_VALUES = 100_000_000
LABELS = ("episode_index", "length", "descriptions", "tasks", "fold", "pattern", "repeat")
PLACES = ("data/chunk_index", "data/file_index", "dataset_from_index", "dataset_to_index")


class Info(BaseModel):
    total_episodes: int
    total_frames: int
    features: dict[str, Column] = Field(max_length=100)


@dataclass(frozen=True)
class Episode:
    """An episode's labels. Its frames are read when they are asked for."""

    corpus: "Corpus" = field(repr=False)
    index: int
    length: int
    descriptions: list[str]
    task: str
    fold: int
    pattern: int
    repeat: int
    action: Pattern | None  # objects, target, verb and speed; None in an imported corpus
    chunk: int
    path: str
    row_group: int
    first_frame: int

    @property
    def label(self) -> Label:
        """What the episode was planned as."""
        return Label(
            self.length,
            self.descriptions,
            self.task,
            self.fold,
            self.pattern,
            self.repeat,
            self.action,
        )

    @property
    def joints(self) -> np.ndarray:
        """(T, 5), in radians unless the corpus was imported."""
        return self.read(STATE)

    @property
    def commands(self) -> np.ndarray:
        """(T, 5): the angles commanded next."""
        return self.read(ACTION)

    @property
    def images(self) -> np.ndarray:
        """(T, H, W, 3) uint8, from the eye."""
        return self.read(EYE)

    @property
    def object_poses(self) -> np.ndarray:
        """(T, K, 7): x, y, z, qw, qx, qy, qz."""
        return self.read(OBJECT_POSES).reshape(self.length, -1, 7)

    def read(self, column: str, frames: Any = slice(None)) -> np.ndarray:
        """Any column, for all frames or for a slice or list of them. Images come decoded."""
        ((_, cells),) = self.corpus.stream([self], [column])
        return self.corpus.decode(self, column, cells[column][frames])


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
        return self._labels.select(labels).to_pandas()

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.manifest.vocabulary, verbatim=self.scenario is None)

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
        for column in set(columns) - self.columns.keys():
            raise NicoError(f"{self.location} has no {column}; it has {choices(self.columns)}.")
        for path, neighbours in groupby(episodes, lambda episode: episode.path):
            own = list(neighbours)
            yield from zip(own, self._reader.read(path, own, columns), strict=True)

    def decode(self, episode: Episode, column: str, cells: np.ndarray) -> np.ndarray:
        """Cells from `stream` as numbers."""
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
        return self.read_table(EPISODES, [*LABELS, *PLACES, *Pattern._fields, *statistics])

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
            action = None
            if self.scenario:
                action = Pattern(tuple(row["objects"]), row["target"], row["verb"], row["speed"])
                if not self.scenario.has(*action):
                    raise ValueError(f"episode {number} has a label that the scenario lacks")
            group = number - first_in.setdefault(path, number)
            labels = descriptions, tasks[0], int(fold), pattern, repeat, action
            yield Episode(self, index, length, *labels, chunk, path, group, frame)
            frame += length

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

    def _name(self, path: str) -> str:
        return f"{self.location}/{path}"
