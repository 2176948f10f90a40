"""The model file: versioned JSON, checked on reading and replaced in one step on writing."""

import json
from pathlib import Path
from typing import Literal, Self, cast, get_args

from pydantic import Field, ValidationError, model_validator

from dataset.plumbing.errors import NicoError
from dataset.plumbing.records import require_known_version
from dataset.plumbing.writing import write_atomically
from grounding.methods.lessons import Lesson, Stored
from grounding.talk.vocabulary import adjectives

FORMAT = "nico-adjectives"
VERSION = 2
MAX_BYTES = 500_000_000

Method = Literal["robust", "paper"]


def checked_method(name: str) -> Method:
    if name not in get_args(Method):
        raise NicoError(f"there is no method {name!r}. Choose robust or paper.")
    return cast(Method, name)


class ModelFile(Stored):
    """Everything in the file. Classifiers are fitted from the lessons, and never stored."""

    format: str = FORMAT
    version: int = VERSION
    method: Method
    templates: dict[float, str]
    window: int = Field(ge=1)
    recording_column: str | None
    missing: tuple[str, ...] = ()  # not in version 1
    groups: list[str]
    lessons: list[Lesson]

    @model_validator(mode="after")
    def _lessons_belong_to_groups(self) -> Self:
        known = {(group, word) for group in self.groups for word in adjectives(group)}
        for lesson in self.lessons:
            if (lesson.group, lesson.adjective) not in known | {(None, None)}:
                raise ValueError(f"a lesson is for {lesson.adjective!r}, which is in no group")
        return self


def read_model_file(path: Path) -> tuple[ModelFile, bytes]:
    """The file's content, and its bytes."""
    if not path.is_file():
        raise NicoError(f"there is no model at {path}. Make one with `nico teach --out`.")
    if path.stat().st_size > MAX_BYTES:
        raise NicoError(f"{path} is over {MAX_BYTES // 10**6} MB, too large for a model.")
    stored = path.read_bytes()
    try:
        content = json.loads(stored)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise NicoError(f"{path} is not a model of adjectives. Name another file.")
    require_known_version(path, content.get("version"), VERSION)
    try:
        return ModelFile.model_validate(content), stored
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "lessons"
        raise NicoError(f"{path} is damaged at {place}: {first['msg']}.") from None


def write_model_file(path: Path, content: ModelFile, replacing: bytes | None) -> bytes:
    """Write the file and return its bytes. An existing file must still hold `replacing`."""
    if path.exists() and path.read_bytes() != replacing:
        raise NicoError(
            f"{path} holds something that this model wasn't loaded from, so it was left as it is. "
            "Load it to teach it more, or save to another file."
        )
    stored = content.model_dump_json(indent=1).encode() + b"\n"
    write_atomically(path, stored)
    return stored
