"""Shards: the plan of which episode goes where, and the bytes of one Parquet file."""

import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dataset.storage.columns import Column, Columns, arrow_schema, index_columns
from dataset.storage.images import decode_frame
from dataset.storage.manifest import SHARD
from dataset.storage.statistics import measure
from dataset.tasks.listed.splits import Label

STATISTICS_KEY = "nico.statistics"
MAX_FILES_A_CHUNK = 1000  # three digits keep the names in order
Frames = Mapping[str, Any]  # by column: a list of image files, or an array (T, ...)


@dataclass(frozen=True)
class Placed:
    """An episode with its place in the corpus."""

    label: Label
    episode_index: int
    first_frame: int
    task_index: int


@dataclass(frozen=True)
class Shard:
    chunk_index: int
    file_index: int
    episodes: Sequence[Placed]

    @property
    def path(self) -> str:
        return SHARD.format(chunk_index=self.chunk_index, file_index=self.file_index)

    @property
    def frames(self) -> int:
        return sum(episode.label.length for episode in self.episodes)


def list_tasks(labels: Iterable[Label]) -> list[str]:
    return sorted({sentence for label in labels for sentence in label.descriptions})


def plan_shards(labels: Sequence[Label], episodes_a_shard: int) -> list[Shard]:
    """Number the episodes and frames without gaps, with a chunk for each value of `fold`."""
    task_index = {task: number for number, task in enumerate(list_tasks(labels))}
    placed, first_frame = [], 0
    for number, label in enumerate(sorted(labels, key=lambda x: (x.fold < 0, x.fold))):
        placed.append(Placed(label, number, first_frame, task_index[label.task]))
        first_frame += label.length
    shards = []
    for chunk, (_, group) in enumerate(groupby(placed, lambda episode: episode.label.fold)):
        episodes = list(group)
        size = max(episodes_a_shard, ceil(len(episodes) / MAX_FILES_A_CHUNK))
        for file, first in enumerate(range(0, len(episodes), size)):
            shards.append(Shard(chunk, file, episodes[first : first + size]))
    return shards


def encode_shard(
    columns: Columns, shard: Shard, recordings: Iterable[Frames], sink: io.BytesIO | None = None
) -> bytes:
    """A Parquet file with a row group an episode, and their statistics in its footer."""
    sink, schema, statistics = sink or io.BytesIO(), arrow_schema(columns), []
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
        for episode, recorded in zip(shard.episodes, recordings, strict=True):
            place = episode.episode_index, episode.first_frame, episode.task_index
            frames = {**recorded, **index_columns(episode.label.length, *place)}
            arrays = [_array(column, frames[name]) for name, column in columns.items()]
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))
            measured = (name for name, column in columns.items() if column.dtype != "uint8")
            statistics.append({name: _measure(columns[name], frames[name]) for name in measured})
        writer.add_key_value_metadata({STATISTICS_KEY: json.dumps(statistics)})
    return sink.getvalue()


def _array(column: Column, values: Any) -> pa.Array:
    if column.dtype == "image" and isinstance(values[0], memoryview):
        return pa.chunked_array(_uncopied(column, file) for file in values)
    if column.dtype == "image":
        cells = [pa.array(values, pa.binary()), pa.nulls(len(values), pa.string())]
        return pa.StructArray.from_arrays(cells, fields=list(column.arrow_type))
    if column.dtype == "uint8":
        # Masks. Parquet's writer takes ten times a chunk's memory, so a chunk is one frame.
        frames = (pa.array(np.asarray(mask, np.uint8).ravel()) for mask in values)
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
    sample = np.stack(
        [decode_frame(file, column.shape)[::3, ::3] for file in values[5::20] or values]
    )
    pixels = sample.reshape(-1, column.shape[2]) / (255 if sample.dtype == np.uint8 else 1)
    return measure(pixels[..., None, None], len(values))
