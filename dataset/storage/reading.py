"""Reading episodes from their shards, so that nothing is read that hasn't been checked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import prod
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dataset.storage.columns import Columns, arrow_schema
from dataset.storage.excerpts import fetch_excerpt, fetch_footer
from dataset.storage.files import Files
from dataset.storage.manifest import EPISODES, INFO, Manifest
from dataset.storage.remote import Remote
from dataset.storage.statistics import measure

if TYPE_CHECKING:
    from dataset.episode import Episode

MAX_EPISODE_BYTES = 2_000_000_000
MAX_FETCH_BYTES = 100_000_000  # of a remote shard at a time
MAX_FOOTERS = 1000
WHOLE_SHARE = 0.75  # of a remote shard: if more is wanted, all of it is fetched and hashed
Cells = dict[str, np.ndarray]


def statistics_names(columns: Columns) -> list[str]:
    """The columns of the episodes table that a part of a remote shard is held against."""
    numbers = [name for name, column in columns.items() if column.dtype != "image"]
    return [f"stats/{name}/{key}" for name in numbers for key in ("min", "max", "mean")]


class ShardReader:
    """It keeps footers, but no open file, so it can be pickled and forked."""

    def __init__(
        self,
        files: Files,
        manifest: Manifest,
        columns: Columns,
        episodes: Sequence["Episode"],
        table: pa.Table,
    ) -> None:
        self._files, self._records, self._columns = files, manifest.files, columns
        self._table, self._schema = table, arrow_schema(columns)
        self._counts = Counter(episode.path for episode in episodes)
        self._footers: dict[str, pq.FileMetaData] = {}

    def read(
        self, path: str, episodes: Sequence["Episode"], columns: Sequence[str]
    ) -> Iterator[Cells]:
        """Some columns of each of these episodes of one shard."""
        record = self._records[path]
        with self._files.reading(path):
            if not self._files.remote:
                yield from self._from_disk(path, episodes, columns)
            elif self._share(path, episodes, columns) > WHOLE_SHARE and (
                record.bytes <= MAX_FETCH_BYTES
            ):
                shard = pq.ParquetFile(pa.BufferReader(self._files.read(path, record)))
                self._check_shapes(path, shard.metadata, episodes)
                yield from (_read_cells(shard, episode, columns) for episode in episodes)
            else:
                yield from self._in_parts(self._files.remote, path, episodes, columns)

    def _from_disk(
        self, path: str, episodes: Sequence["Episode"], columns: Sequence[str]
    ) -> Iterator[Cells]:
        with self._files.open(path) as file:
            self._files.check_open(path, file, self._records[path])
            shard = pq.ParquetFile(file, pre_buffer=False)  # Arrow's threads stay off the file
            self._check_shapes(path, shard.metadata, episodes)
            for episode in episodes:
                cells = _read_cells(shard, episode, columns)
                self._files.check_open(path, file, self._records[path])  # it may have changed
                yield cells

    def _in_parts(
        self, remote: Remote, path: str, episodes: Sequence["Episode"], columns: Sequence[str]
    ) -> Iterator[Cells]:
        size, footer = self._records[path].bytes, self._footer(remote, path)
        self._check_shapes(path, footer, episodes)
        step = max(1, MAX_FETCH_BYTES * self._counts[path] // size)
        for first in range(0, len(episodes), step):
            batch = episodes[first : first + step]
            groups = [episode.row_group for episode in batch]
            shard = fetch_excerpt(remote, path, size, footer, groups, columns)
            for episode in batch:
                cells = _read_cells(shard, episode, columns)
                if not (_is_numbered(footer, episode) and self._has_statistics(episode, cells)):
                    fault = f"has been altered: episode {episode.index} is not as {EPISODES} says"
                    raise self._files.damaged(path, fault)
                yield cells

    def _share(self, path: str, episodes: Sequence["Episode"], columns: Sequence[str]) -> float:
        """About how much of a shard is wanted, by the declared shapes."""
        values = {name: prod(column.shape) for name, column in self._columns.items()}
        of_an_episode = sum(values[name] for name in set(columns)) / sum(values.values())
        return of_an_episode * len(episodes) / self._counts[path]

    def _footer(self, remote: Remote, path: str) -> pq.FileMetaData:
        if (footer := self._footers.get(path)) is None:
            self._files.check_size(path, self._records[path])
            if len(self._footers) >= MAX_FOOTERS:
                self._footers.popitem()
            footer = self._footers[path] = fetch_footer(remote, path, self._records[path].bytes)
        return footer

    def _check_shapes(
        self, path: str, footer: pq.FileMetaData, episodes: Sequence["Episode"]
    ) -> None:
        if not footer.schema.to_arrow_schema().equals(self._schema):
            raise self._files.damaged(path, f"has other columns than {INFO} declares")
        numbers = sum(2 if c.dtype == "image" else c.shape[0] for c in self._columns.values())
        decoded = sum(prod(column.shape) for column in self._columns.values())
        for episode in episodes:
            group = footer.row_group(episode.row_group)
            values = sum(group.column(i).num_values for i in range(group.num_columns))
            if group.num_rows != episode.length or values != numbers * episode.length:
                raise self._files.damaged(path, f"has episode {episode.index} at another size")
            if max(group.total_byte_size, decoded * episode.length) > MAX_EPISODE_BYTES:
                raise self._files.damaged(path, "declares an absurd size")

    def _has_statistics(self, episode: "Episode", cells: Cells) -> bool:
        """Whether the numbers have the range and mean that the hashed episodes table gives."""
        recorded = self._table.slice(episode.index, 1).to_pylist()[0]
        return all(
            np.allclose(value, recorded.get(f"stats/{name}/{key}", value), rtol=1e-6, atol=1e-9)
            for name, values in cells.items()
            if f"stats/{name}/mean" in recorded
            for key, value in measure(values.reshape(episode.length, -1), episode.length).items()
        )


def _is_numbered(footer: pq.FileMetaData, episode: "Episode") -> bool:
    """Whether the footer, where it says, gives the episode's row group the episode's number."""
    group = footer.row_group(episode.row_group)
    return all(
        leaf.statistics.min == leaf.statistics.max == episode.index
        for leaf in map(group.column, range(group.num_columns))
        if leaf.path_in_schema == "episode_index" and leaf.is_stats_set
    )


def _read_cells(shard: pq.ParquetFile, episode: "Episode", columns: Sequence[str]) -> Cells:
    table = shard.read_row_group(episode.row_group, columns, use_threads=False)
    return {name: as_array(table[name].combine_chunks()) for name in columns}


def as_array(array: pa.Array) -> np.ndarray:
    if pa.types.is_struct(array.type):
        return np.array(array.field("bytes").to_pylist(), dtype=object)
    if pa.types.is_fixed_size_list(array.type):
        return as_array(array.flatten()).reshape(len(array), -1)
    return np.from_dlpack(array).copy()
