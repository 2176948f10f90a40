"""The dataset card: a corpus's README.md, for people who never install this project."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import jinja2
import pyarrow.parquet as pq
import yaml

from dataset.display.pictures import contact_sheet, key_frames, png_bytes
from dataset.storage.columns import EYE, Columns
from dataset.storage.images import decode_frame
from dataset.storage.licences import licence_header
from dataset.storage.manifest import Manifest
from dataset.storage.shards import Shard, read_rows
from dataset.tasks.sampled.scenario import OpenScenario

SAMPLES = "meta/samples.png"


def card_files(
    folder: Path, manifest: Manifest, columns: Columns, shards: Sequence[Shard]
) -> dict[str, bytes]:
    """The card and its picture, by path. They have no hash, so that people can edit them."""
    sampled = [shards[number] for number in dict.fromkeys(key_frames(len(shards), 4))]
    files = {}
    if EYE in columns:
        rows = []
        for row, shard in enumerate(sampled):
            group = row % len(shard.plans)
            cells = (
                pq.ParquetFile(folder / shard.path).read_row_group(group, [EYE])[EYE].to_pylist()
            )
            frames = (cells[frame]["bytes"] for frame in key_frames(len(cells)))
            rows.append([decode_frame(frame, columns[EYE].shape) for frame in frames])
        files[SAMPLES] = png_bytes(contact_sheet(rows))
    header = {
        **licence_header(manifest.licence),
        "task_categories": ["robotics"],
        "tags": ["LeRobot", "nico-tabletop"],
        "configs": [
            {
                "config_name": name,
                "default": name == "fold0",
                "data_files": [
                    {"split": split, "path": [f"data/chunk-{c:03d}/*.parquet" for c in chunks]}
                    for split, chunks in splits.items()
                ],
            }
            for name, splits in manifest.splits.items()
        ],
    }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["text"] = _as_text
    card = environment.get_template("card.md.jinja").render(
        header=yaml.safe_dump(header, sort_keys=False),
        manifest=manifest,
        columns=columns,
        has_images=EYE in columns,
        is_open=isinstance(manifest.scenario, OpenScenario),
        samples=[
            read_rows(folder / shard.path)[row % len(shard.plans)]["tasks"][0]
            for row, shard in enumerate(sampled)
        ],
        folds=Counter(plan.fold for shard in shards for plan in shard.plans),
    )
    return files | {"README.md": card.encode()}


def _as_text(text: str) -> str:
    """A user's words with nothing left that Markdown or HTML would act on."""
    return re.sub(r"[!-+/:-@\[-`{-~]", lambda mark: f"&#{ord(mark[0])};", " ".join(text.split()))
