"""LeRobot's files under `meta/`, worked out from the finished shards."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from dataset.storage.columns import Columns
from dataset.storage.labels import TYPES
from dataset.storage.manifest import EPISODES, INFO, LEROBOT, SHARD, STATS, TASKS
from dataset.storage.reading import as_array
from dataset.storage.shards import MAX_FILES_A_CHUNK, Ledger, Row, Shard, read_rows
from dataset.storage.statistics import Statistics, combine, quantiles
from dataset.tasks.motion import FPS

QUANTILE_FRAMES = 500_000  # at most, evenly spread


def splits_of(shards: Sequence[Shard]) -> dict[str, dict[Literal["train", "test"], list[int]]]:
    """For each fold, the chunks to train on and to test on."""
    folds = {shard.chunk_index: shard.plans[0].fold for shard in shards}
    return {
        f"fold{fold}": {"train": [other for other in folds if other != chunk], "test": [chunk]}
        for chunk, fold in folds.items()
        if fold >= 0
    }


def metadata_files(
    folder: Path, columns: Columns, shards: Sequence[Shard]
) -> tuple[dict[str, bytes], Ledger]:
    """The contents of each file by path, and the corpus's totals."""
    tables, ledger = [], Ledger(shards)
    trained: dict[str, list[Statistics]] = {}
    for shard in shards:
        rows = read_rows(folder / shard.path)
        for row in rows:
            ledger.count(row)
        keys = rows[0].keys()
        tables.append(pa.table({k: pa.array([row[k] for row in rows], TYPES.get(k)) for k in keys}))
        if shard.plans[0].fold != 0:  # the default fold's test episodes scale nothing
            for name in (name for name in columns if f"stats/{name}/count" in keys):
                trained.setdefault(name, []).append(combine([_statistics(r, name) for r in rows]))
    episodes, tasks = pa.concat_tables(tables), list(ledger.tasks)
    tested = sum(
        len(shard.plans) for shard in shards if shard.plans[0].fold == 0
    )  # they come first
    statistics = {name: combine(parts) for name, parts in trained.items()}
    numbers = [name for name in statistics if columns[name].dtype != "image"]
    paths = [folder / shard.path for shard in shards if shard.plans[0].fold != 0]
    for name, values in _sample(paths, numbers, 1 + ledger.frames // QUANTILE_FRAMES).items():
        statistics[name] |= quantiles(values)
    # lerobot-train ignores splits, and takes every episode unless it is given these.
    training = {"repo_id": "local/nico", "episodes": list(range(tested, len(episodes)))}
    info = {
        "codebase_version": "v3.0",
        "robot_type": "nico",
        "total_episodes": len(episodes),
        "total_frames": ledger.frames,
        "total_tasks": len(tasks),
        "chunks_size": MAX_FILES_A_CHUNK,
        "data_files_size_in_mb": 100,
        "video_files_size_in_mb": 200,
        "fps": FPS,
        "splits": {"train": f"{tested}:{len(episodes)}", "test": f"0:{tested}"},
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
    files = {
        INFO: json.dumps(info, indent=1).encode(),
        STATS: json.dumps(statistics).encode(),
        LEROBOT: json.dumps({"dataset": training}).encode(),
        TASKS: task_table.to_parquet(),
        EPISODES: sink.getvalue().to_pybytes(),
    }
    return files, ledger


def _sample(paths: Sequence[Path], names: Sequence[str], every: int) -> dict[str, np.ndarray]:
    """Every so many frames (N, width) of some columns."""
    parts: dict[str, list[np.ndarray]] = {name: [] for name in names}
    for path in paths:
        table = pq.ParquetFile(path).read(names, use_threads=False)
        for name in names:
            values = as_array(table[name].combine_chunks()).reshape(len(table), -1)
            parts[name].append(values[::every].copy())
    return {name: np.concatenate(own) for name, own in parts.items()}


def _statistics(row: Row, column: str) -> Statistics:
    return {key: row[f"stats/{column}/{key}"] for key in ("min", "max", "mean", "std", "count")}
