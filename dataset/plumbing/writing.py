"""Files that are written whole or not at all, and writes that the system refuses."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dataset.plumbing.errors import NicoError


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
