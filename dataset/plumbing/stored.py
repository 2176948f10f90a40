"""Files that are written whole or not at all, and read back with their version checked."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from dataset.plumbing.errors import NicoError

Model = TypeVar("Model", bound=BaseModel)
UNFINISHED = ".unfinished"
JOB = f"{UNFINISHED}/job.json"


@contextmanager
def writing_to(path: object, remedy: str = "Put that right, and try again.") -> Iterator[None]:
    """A write inside that the system refuses, as on a full disk, becomes an error with the path."""
    try:
        yield
    except OSError as error:
        if error.errno is None:  # a library's, such as a decompressor's
            raise
        raise NicoError(f"can't write {path}: {error.strerror}. {remedy}") from None


@contextmanager
def temporary_files() -> Iterator[None]:
    """`writing_to`, for the system's folder of temporary files."""
    remedy = "Make room there, or set TMPDIR to another folder."
    with writing_to("a temporary file", remedy):
        folder = tempfile.gettempdir()  # which tries a write, and lists the folders that failed
    with writing_to(f"a temporary file in {folder}", remedy):
        yield


def write_atomically(path: Path, data: bytes, scratch: Path | None = None) -> None:
    """Write by way of a temporary file, in `scratch` or beside the path."""
    temporary = (scratch or path.parent) / f".{path.name}.part"
    with writing_to(path, "Finished work is kept: put that right, and run the same command again."):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with temporary.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        except OSError:
            with suppress(OSError):
                temporary.unlink()
            raise


def is_litter(path: Path) -> bool:
    """Whether it is one of the files that macOS leaves in folders and archives."""
    return path.name == ".DS_Store" or path.name.startswith("._")


def contents(folder: Path) -> list[Path]:
    """What people and programs have put in a folder, if there is one."""
    return [entry for entry in folder.iterdir() if not is_litter(entry)] if folder.is_dir() else []


def require_new(path: Path) -> None:
    """Refuse a path that holds anything."""
    if path.is_file() or contents(path):
        raise NicoError(f"{path} already exists; remove it, or choose another --out.")


@contextmanager
def working_in(folder: Path) -> Iterator[Path]:
    """Lock a folder that is empty or holds an unfinished job, and give its scratch folder."""
    others = [entry for entry in contents(folder) if entry.name != UNFINISHED]
    if folder.is_file() or (others and not (folder / JOB).exists()):
        raise NicoError(f"{folder} holds other files; choose an empty or new folder with --out.")
    with locked(folder) as scratch:
        yield scratch


@contextmanager
def locked(folder: Path) -> Iterator[Path]:
    """Keep other processes from writing to a folder, and give its scratch folder."""
    scratch = folder / UNFINISHED
    with writing_to(folder):
        scratch.mkdir(parents=True, exist_ok=True)
        lock = FileLock(scratch / "lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise NicoError(
                f"another process is writing to {folder}; wait for it to end."
            ) from None
    try:
        yield scratch
    finally:
        lock.release()


def parse(model: type[Model], text: bytes, name: object, newest: int | None = None) -> Model:
    """JSON as a model. With `newest`, a later `format_version` is refused before all else."""
    try:
        fields = json.loads(text)
        version = fields.get("format_version") if isinstance(fields, dict) else None
        if newest and isinstance(version, int) and version > newest:
            raise NicoError(
                f"{name} has format version {version}, and this release reads up to {newest}; "
                "upgrade nico-tabletop."
            )
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise NicoError(f"{name} is not valid: {where}: {first['msg']}.") from None
    except (ValueError, RecursionError) as error:
        raise NicoError(f"{name} is not valid JSON: {error}.") from None


def differences(old: BaseModel, new: BaseModel) -> list[str]:
    """The fields of `new` that `old` has otherwise, in words."""
    found = []
    for key in type(new).model_fields:
        was, now = getattr(old, key), getattr(new, key)
        if isinstance(was, BaseModel) or isinstance(now, BaseModel):
            # Unlike ==, this minds the order of a scenario's objects.
            if to_json(was) != to_json(now):
                found.append(f"another {key}")
        elif was != now:
            found.append(f"{key} {was}, not {now}")
    return found
