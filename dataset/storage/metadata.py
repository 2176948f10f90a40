"""LeRobot's files under `meta/`, worked out from the finished shards."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from dataset.plumbing.errors import NicoError
from dataset.storage.columns import Columns
from dataset.storage.manifest import EPISODES, INFO, SHARD, STATS, TASKS
from dataset.storage.shards import MAX_FILES_A_CHUNK, STATISTICS_KEY, Placed, Shard, list_tasks
from dataset.storage.statistics import Statistics, combine
from dataset.tasks.listed.scenario import FPS


def splits_of(shards: Sequence[Shard]) -> dict[str, dict[Literal["train", "test"], list[int]]]:
    """For each fold, the chunks to train on and to test on."""
    folds = {shard.chunk_index: shard.episodes[0].label.fold for shard in shards}
    return {
        f"fold{fold}": {"train": [other for other in folds if other != chunk], "test": [chunk]}
        for chunk, fold in folds.items()
        if fold >= 0
    }


def metadata_files(folder: Path, columns: Columns, shards: Sequence[Shard]) -> dict[str, bytes]:
    """The contents of each file, by path."""
    tables = []
    trained: dict[str, list[Statistics]] = {}
    for shard in shards:
        statistics = _read_statistics(folder / shard.path)
        rows = [_row(shard, *pair) for pair in zip(shard.episodes, statistics, strict=True)]
        tables.append(pa.Table.from_pylist(rows))
        if shard.episodes[0].label.fold != 0:  # the default fold's test episodes scale nothing
            for name in statistics[0]:
                trained.setdefault(name, []).append(combine([own[name] for own in statistics]))
    episodes = pa.concat_tables(tables)
    tasks = list_tasks(episode.label for shard in shards for episode in shard.episodes)
    info = {
        "codebase_version": "v3.0",
        "robot_type": "nico",
        "total_episodes": len(episodes),
        "total_frames": sum(shard.frames for shard in shards),
        "total_tasks": len(tasks),
        "chunks_size": MAX_FILES_A_CHUNK,
        "data_files_size_in_mb": 100,
        "video_files_size_in_mb": 200,
        "fps": FPS,
        "splits": {"train": f"0:{len(episodes)}"},
        "data_path": SHARD,
        "video_path": None,
        "features": {
            name: {"names": None} | column.model_dump(exclude_none=True)
            for name, column in columns.items()
        },
    }
    task_table = pd.DataFrame({"task_index": range(len(tasks))}, pd.Index(tasks, name="task"))
    sink = pa.BufferOutputStream()
    pq.write_table(episodes, sink, compression="zstd")
    return {
        INFO: json.dumps(info, indent=1).encode(),
        STATS: json.dumps({name: combine(parts) for name, parts in trained.items()}).encode(),
        TASKS: task_table.to_parquet(),
        EPISODES: sink.getvalue().to_pybytes(),
    }


def _read_statistics(path: Path) -> list[dict[str, Statistics]]:
    try:
        return json.loads(pq.read_metadata(path).metadata[STATISTICS_KEY.encode()])
    except pa.ArrowException:
        raise NicoError(f"{path} is damaged; delete it, and run the same command again.") from None


def _row(shard: Shard, episode: Placed, statistics: dict[str, Statistics]) -> dict[str, Any]:
    label = episode.label
    return {
        "episode_index": episode.episode_index,
        "tasks": [label.task],
        "length": label.length,
        "dataset_from_index": episode.first_frame,
        "dataset_to_index": episode.first_frame + label.length,
        "data/chunk_index": shard.chunk_index,
        "data/file_index": shard.file_index,
        "meta/episodes/chunk_index": 0,
        "meta/episodes/file_index": 0,
        "descriptions": label.descriptions,
        "fold": label.fold,
        "pattern": label.pattern,
        "repeat": label.repeat,
        **(label.action._asdict() if label.action else {}),
        **{
            f"stats/{name}/{key}": value
            for name, own in statistics.items()
            for key, value in own.items()
        },
    }
