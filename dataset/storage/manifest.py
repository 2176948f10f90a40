"""`meta/nico.json`: how a corpus was made, and the hash of each of its files."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, NonNegativeInt, StringConstraints

from dataset.tasks.curriculum import Scenario
from dataset.tasks.sampled.folds import HeldOut
from dataset.tasks.sections import Text
from dataset.tasks.task import MAX_EPISODES

FORMAT_VERSION = 3
MAX_EPISODE_FRAMES = 10_000
MANIFEST = "meta/nico.json"
INFO = "meta/info.json"
STATS = "meta/stats.json"
LEROBOT = "meta/lerobot-fold0.json"
TASKS = "meta/tasks.parquet"
EPISODES = "meta/episodes/chunk-000/file-000.parquet"
SHARD = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"

# No step of such a path is empty, `..` or a drive, so it stays inside the corpus.
InnerPath = Annotated[str, StringConstraints(pattern=r"^(data|meta)(/[A-Za-z0-9][\w.-]*)+$")]


class Settings(BaseModel):
    """What was asked for. Two runs of one command have equal settings."""

    scenario: Scenario | None = None
    seed: int | None = None
    repeats: int | None = None
    renderer: Literal["raster", "cycles"] | None = None
    source_sha256: str | None = None  # of the files that were imported
    licence: Text | None = None


class Toolchain(BaseModel):
    """What the bytes depend on besides the settings."""

    driver: str | None = None
    versions: dict[str, str] = {}


class FileRecord(BaseModel):
    sha256: str
    bytes: NonNegativeInt


class Manifest(Settings, Toolchain):
    format_version: int = FORMAT_VERSION
    command: str
    episodes: int = Field(ge=1, le=MAX_EPISODES)
    frames: int = Field(ge=1, le=MAX_EPISODES * MAX_EPISODE_FRAMES)
    vocabulary: list[Text] = Field(max_length=100_000)
    units: dict[str, str]
    splits: dict[str, dict[Literal["train", "test"], list[NonNegativeInt]]]  # chunk numbers
    held_out: dict[str, HeldOut] = {}  # by fold, on the open table
    files: dict[InnerPath, FileRecord]
