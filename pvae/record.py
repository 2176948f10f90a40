"""`run.json`: all that is known of a run but its weights."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from dataset.plumbing.records import parse
from dataset.storage.manifest import MAX_EPISODE_FRAMES
from dataset.tasks.curriculum import Scenario
from dataset.tasks.sections import Text
from pvae.optimisation import Curve
from pvae.recipes import Frozen, ModelName, ObjectRecipe, Recipe, Size, VisionName

FORMAT_VERSION = 3
RECORD = "run.json"
WordList = Annotated[list[Text], Field(max_length=100_000)]


class Pretrained(Frozen):
    """The language encoder that a run needs."""

    name: Text  # on the Hugging Face Hub, or a folder's own name
    sha256: str = Field(pattern="^[0-9a-f]{64}$")  # of its weights


class ObjectFacts(Frozen):
    """What `--vision objects` takes from a corpus beside its weights."""

    joint_names: list[Text]
    width: Size
    height: Size
    words: WordList  # that it can act on
    foreign_words: WordList  # that it has met only in sentences to refuse
    join: WordList  # what the corpus most often puts between two steps,
    closers: WordList  # the words that it has before such a join,
    openers: WordList  # and those after


class Settings(Frozen):
    """What was asked for. Two runs of one command have equal settings."""

    corpus_sha256: str = Field(pattern="^[0-9a-f]{64}$")
    fold: int
    model: ModelName
    vision: VisionName | None  # None where the corpus has features of its own
    recipe: Recipe | ObjectRecipe
    seed: int
    language: Pretrained | None = None

    @model_validator(mode="after")
    def _check_recipe(self) -> Self:
        if (self.vision == "objects") != isinstance(self.recipe, ObjectRecipe):
            raise ValueError(f"the recipe is not one for the vision {self.vision}")
        return self


class Record(Settings):
    """All that is known of a run but its weights."""

    format_version: int = FORMAT_VERSION
    corpus: list[str] = Field(min_length=1)  # where to look for it, from the run's folder
    scenario: Scenario | None
    vocabulary: list[str] = Field(max_length=100_000)
    sentence_length: Size
    horizon: int = Field(ge=2, le=MAX_EPISODE_FRAMES)
    joints: Size
    features: int = Field(ge=0, le=100_000)
    choice: int = Field(default=0, ge=0)  # 0 for the recipe itself, or which of its alternatives
    objects: ObjectFacts | None = None
    curves: dict[str, Curve] = Field(default_factory=dict)
    weights_sha256: str | None = None  # version 1 has none

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        if self.choice > len(getattr(self.recipe, "alternatives", ())):
            raise ValueError(f"the recipe has no alternative {self.choice}")
        return self


def read_record(folder: Path) -> Record:
    return parse(Record, (folder / RECORD).read_bytes(), folder / RECORD, FORMAT_VERSION)
