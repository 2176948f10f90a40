"""The built-in skills, and those in files that a user has named."""

import hashlib
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

from pydantic import ValidationError

from dataset.plumbing.console import note
from dataset.plumbing.errors import NicoError
from dataset.skills.lift import Lift
from dataset.skills.push_to import PushTo
from dataset.skills.put import PutBeside, PutIn, PutOn
from dataset.skills.skill import Skill, blaming
from dataset.skills.sliding import Pull, Push, SlideLeft, SlideRight
from dataset.skills.topple import Topple
from dataset.skills.touch import Touch
from dataset.skills.turn import TurnLeft, TurnRight
from dataset.tasks.sampled.scenario import SkillWords

MAX_FILE_BYTES = 1_000_000
BUILT_IN: Mapping[str, Skill] = {
    kind.name: kind()
    for kind in (
        *(Push, Pull, SlideLeft, SlideRight, PushTo, Touch, TurnLeft, TurnRight),
        *(Topple, Lift, PutOn, PutIn, PutBeside),
    )
}


@dataclass(frozen=True)
class SkillFile:
    """A user's file. Its text travels to the workers, so that they need no shared disk."""

    name: str
    source: bytes

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.source.replace(b"\r\n", b"\n")).hexdigest()

    @property
    def skills(self) -> dict[str, Skill]:
        """Runs the file, once a process."""
        return _run(self)


SkillFiles = str | Path | Sequence[str | Path | SkillFile]


def read_skill_files(paths: SkillFiles) -> list[SkillFile]:
    files = []
    for given in [paths] if isinstance(paths, str | Path) else paths:
        if isinstance(given, SkillFile):
            files.append(given)
            continue
        path = Path(given).expanduser()
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            raise NicoError(f"{path} is no Python file of up to {MAX_FILE_BYTES // 10**6} MB.")
        files.append(SkillFile(path.name, path.read_bytes()))
    return files


def known_words(files: Iterable[SkillFile]) -> dict[str, dict[str, object]]:
    """The fields of `SkillWords` for each built-in skill, and each one in the files."""
    found = {name: _words(skill) for name, skill in BUILT_IN.items()}
    for file in dict.fromkeys(files):
        for name, skill in file.skills.items():
            if name in found:
                raise NicoError(f"{file.name}: there is a skill {name!r} already; rename it.")
            found[name] = _words(skill) | {"source_sha256": file.sha256}
            try:
                SkillWords.model_validate(found[name])
            except ValidationError as error:
                mistake = error.errors()[0]
                place = ".".join(map(str, (name, *mistake["loc"][:1])))
                text = mistake["msg"].removeprefix("Value error, ")
                raise NicoError(f"{file.name}: {place}: {text}") from None
    return found


def skills_for(stored: Mapping[str, SkillWords], files: Sequence[SkillFile]) -> dict[str, Skill]:
    """Those of a scenario's skills whose code is at hand."""
    own = {name: skill for file in files for name, skill in file.skills.items()}
    for name, file in _changed(stored, files):
        _say_changed(name, file)
    found = {}
    for name, words in stored.items():
        if skill := (own if words.source_sha256 else BUILT_IN).get(name):
            if (
                tuple(skill.roles) != words.roles
                or not words.variants.keys() <= skill.variants.keys()
            ):
                raise NicoError(f"skills.{name}: its roles or variants are not those of its code")
            found[name] = skill
    return found


def with_hashes(
    stored: Mapping[str, SkillWords], files: Sequence[SkillFile]
) -> dict[str, SkillWords]:
    """A scenario's skills with the hashes of these files, which are the code that will be run."""
    return dict(stored) | {
        name: stored[name].model_copy(update={"source_sha256": file.sha256})
        for name, file in _changed(stored, files)
    }


def _changed(
    stored: Mapping[str, SkillWords], files: Sequence[SkillFile]
) -> list[tuple[str, SkillFile]]:
    return [
        (name, file)
        for file in files
        for name in file.skills
        if name in stored and stored[name].source_sha256 not in (None, file.sha256)
    ]


@cache  # once a process
def _say_changed(name: str, file: SkillFile) -> None:
    note(f"{file.name} has changed since {name} was stored. It is done and judged as it is now.")


def _words(skill: Skill) -> dict[str, object]:
    keys = "roles", "phrasings", "reserved", "variants", "paced"
    return {key: getattr(skill, key) for key in keys if hasattr(skill, key)}


@cache
def _run(file: SkillFile) -> dict[str, Skill]:
    module = ModuleType(f"nico_skills_{file.sha256[:12]}")
    sys.modules[module.__name__] = module  # dataclasses look their module up
    with blaming(file.name):
        exec(compile(file.source, file.name, "exec"), vars(module))
        kinds = (value for value in vars(module).values() if isinstance(value, type))
        own = (k for k in kinds if issubclass(k, Skill) and k.__module__ == module.__name__)
        skills = {kind.name: kind() for kind in own if "name" in vars(kind)}
    if not skills:
        raise NicoError(f"{file.name} has no subclass of dataset.skills.Skill with a `name`.")
    return skills
