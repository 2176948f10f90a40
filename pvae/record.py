"""`run.json`: all that is known of a run but its weights."""

from pathlib import Path

from pydantic import Field

from dataset.plumbing.records import parse
from dataset.storage.manifest import MAX_EPISODE_FRAMES
from dataset.tasks.curriculum import Scenario
from pvae.optimisation import Curve
from pvae.recipes import Frozen, ModelName, Recipe, Size, VisionName

FORMAT_VERSION = 2
RECORD = "run.json"


class Settings(Frozen):
    """What was asked for. Two runs of one command have equal settings."""

    corpus_sha256: str = Field(pattern="^[0-9a-f]{64}$")
    fold: int
    model: ModelName
    vision: VisionName | None  # None where the corpus has features of its own
    recipe: Recipe
    seed: int


class Record(Settings):
    """All that is known of a run but its weights."""

    format_version: int = FORMAT_VERSION
    corpus: list[str] = Field(min_length=1)  # where to look for it, from the run's folder
    scenario: Scenario | None
    vocabulary: list[str] = Field(max_length=100_000)
    sentence_length: Size
    horizon: int = Field(ge=2, le=MAX_EPISODE_FRAMES)
    joints: Size
    features: int = Field(ge=1, le=100_000)
    curves: dict[str, Curve] = Field(default_factory=dict)
    weights_sha256: str | None = None  # version 1 has none


def read_record(folder: Path) -> Record:
    return parse(Record, (folder / RECORD).read_bytes(), folder / RECORD, FORMAT_VERSION)
