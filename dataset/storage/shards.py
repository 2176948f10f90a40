"""Shards: which episode goes where, and the bytes of one Parquet file."""

import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dataset.plumbing.errors import NicoError
from dataset.storage.columns import Column, Columns, arrow_schema, index_columns, is_plane
from dataset.storage.images import decode_frame
from dataset.storage.labels import Label
from dataset.storage.manifest import SHARD
from dataset.storage.statistics import measure
from dataset.tasks.curriculum import Plan

ROWS_KEY = "nico.episodes"
MAX_FILES_A_CHUNK = 1000  # three digits keep the names in order
Frames = Mapping[str, Any]  # by column: a list of image files, or an array (T, ...)
Row = dict[str, Any]  # of the episodes table


@dataclass(frozen=True)
class Shard:
    chunk_index: int
    file_index: int
    plans: Sequence[Plan]

    @property
    def path(self) -> str:
        return SHARD.format(chunk_index=self.chunk_index, file_index=self.file_index)


@dataclass(frozen=True)
class Placed:
    """An episode's row, with its place in the corpus."""

    row: Row
    task_indices: Sequence[int]


def plan_shards(plans: Sequence[Plan], episodes_a_shard: int) -> list[Shard]:
    """Shards in the corpus's order, with a chunk for each value of `fold`."""
    ordered, shards = sorted(plans, key=lambda plan: (plan.fold < 0, plan.fold)), []
    for chunk, (_, group) in enumerate(groupby(ordered, lambda plan: plan.fold)):
        own = list(group)
        size = max(episodes_a_shard, ceil(len(own) / MAX_FILES_A_CHUNK))
        for file, first in enumerate(range(0, len(own), size)):
            shards.append(Shard(chunk, file, own[first : first + size]))
    return shards


class Ledger:
    """Numbers episodes, frames and sentences without gaps. It is given the shards in order."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        known = {text for shard in shards for plan in shard.plans for text in plan.descriptions}
        self.tasks = {task: number for number, task in enumerate(sorted(known))}
        self.episodes = self.frames = 0

    def place(self, shard: Shard, labels: Iterable[Label]) -> list[Placed]:
        placed = []
        for label in labels:
            row = {
                "episode_index": self.episodes,
                "dataset_from_index": self.frames,
                "dataset_to_index": self.frames + label.length,
                "data/chunk_index": shard.chunk_index,
                "data/file_index": shard.file_index,
                "meta/episodes/chunk_index": 0,
                "meta/episodes/file_index": 0,
            } | label.row()
            placed.append(Placed(row, self.count(row)))
        return placed

    def count(self, row: Row) -> list[int]:
        """Pass an episode, and give the numbers of its tasks."""
        self.episodes, self.frames = self.episodes + 1, self.frames + row["length"]
        return [self.tasks.setdefault(task, len(self.tasks)) for task in row["tasks"]]


def read_rows(path: Path) -> list[Row]:
    """The rows in the footer of a shard that has just been written."""
    try:
        return json.loads(pq.read_metadata(path).metadata[ROWS_KEY.encode()])
    except (pa.ArrowException, KeyError, ValueError):
        raise NicoError(f"{path} is damaged; delete it, and run the same command again.") from None


def encode_shard(
    columns: Columns,
    episodes: Sequence[Placed],
    recordings: Iterable[Frames],
    sink: io.BytesIO | None = None,
) -> bytes:
    """A Parquet file with a row group an episode, and their rows and statistics in its footer."""
    sink, schema, rows = sink or io.BytesIO(), arrow_schema(columns), []
    images = [name for name, column in columns.items() if column.dtype == "image"]
    codecs = {
        leaf: "none" if name in images else "zstd"
        for name in columns
        for leaf in (name, f"{name}.bytes", f"{name}.list.element")
    }
    scalars = [name for name, column in columns.items() if column.shape == (1,)]
    with pq.ParquetWriter(
        sink,
        schema,
        compression=codecs,
        use_dictionary=False,
        write_statistics=scalars,
        write_page_checksum=True,  # for readers of a part, who can't hash the file
    ) as writer:
        for episode, recorded in zip(episodes, recordings, strict=True):
            row = episode.row
            frames = {**recorded} | index_columns(
                row["length"],
                episode=row["episode_index"],
                first_frame=row["dataset_from_index"],
                tasks=episode.task_indices,
            )
            arrays = [_array(name, column, frames[name]) for name, column in columns.items()]
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))
            statistics = {
                f"stats/{name}/{key}": value
                for name, column in columns.items()
                if column.dtype != "uint8" and not is_plane(name)
                for key, value in _measure(column, frames[name]).items()
            }
            rows.append(row | statistics)
        writer.add_key_value_metadata({ROWS_KEY: json.dumps(rows)})
    return sink.getvalue()


def _array(name: str, column: Column, values: Any) -> pa.Array:
    if column.dtype == "image" and isinstance(values[0], memoryview):
        return pa.chunked_array(_uncopied(column, file) for file in values)
    if column.dtype == "image":
        cells = [pa.array(values, pa.binary()), pa.nulls(len(values), pa.string())]
        return pa.StructArray.from_arrays(cells, fields=list(column.arrow_type))
    if is_plane(name):
        # Parquet's writer takes ten times a chunk's memory, so a chunk is one frame.
        frames = (pa.array(np.frombuffer(plane, column.dtype)) for plane in values)
        return pa.chunked_array(pa.FixedSizeListArray.from_arrays(f, len(f)) for f in frames)
    flat = pa.array(np.asarray(values, column.dtype).ravel())
    return (
        flat if column.shape == (1,) else pa.FixedSizeListArray.from_arrays(flat, column.shape[0])
    )


def _uncopied(column: Column, file: memoryview) -> pa.Array:
    """One image cell that leaves its file where it is."""
    offsets = pa.py_buffer(np.array([0, len(file)], np.int32))
    data = pa.Array.from_buffers(pa.binary(), 1, [None, offsets, pa.py_buffer(file)])
    fields = list(column.arrow_type)
    return pa.StructArray.from_arrays([data, pa.nulls(1, pa.string())], fields=fields)


def _measure(column: Column, values: Any) -> dict[str, list[Any]]:
    if column.dtype != "image":
        return measure(np.asarray(values, column.dtype).reshape(len(values), -1), len(values))
    # As LeRobot does: from a sample of the pixels, by channel, and colours from 0 to 1.
    sample = [decode_frame(file, column.shape)[::3, ::3] for file in values[5::20] or values]
    pixels = np.reshape(sample, (-1, 3)) / 255
    return measure(pixels[..., None, None], len(values))
