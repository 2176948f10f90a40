"""Files that are written whole or not at all, and writes that the system refuses."""

import os
import secrets
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dataset.plumbing.errors import NicoError

TRY_AGAIN = "Put that right, and try again."
RESUME = "Finished work is kept: put that right, and run the same command again."


@contextmanager
def writing_to(path: object, remedy: str = TRY_AGAIN) -> Iterator[None]:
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


def write_atomically(
    path: Path, data: bytes, scratch: Path | None = None, *, remedy: str = TRY_AGAIN
) -> None:
    """Write a file, and its folder if need be, so that a failure leaves what was there.

    The data goes by way of a temporary file, in `scratch` or beside the path. A file that is
    replaced keeps its permissions. `remedy` ends the message if the system refuses the write.
    """
    temporary = (scratch or path.parent) / f".nico-{secrets.token_hex(8)}"
    with writing_to(path, remedy):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            old = path.stat() if path.exists() else None
            mode = 0o600 if old else 0o666  # private until it has the old file's permissions
            _create(temporary, data, mode)
            if old:
                _copy_access(old, temporary)
            temporary.replace(path)
        finally:
            with suppress(OSError):
                temporary.unlink()


def _create(path: Path, data: bytes, mode: int) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())  # some file systems report a full disk only now


def _copy_access(old: os.stat_result, path: Path) -> None:
    mode = stat.S_IMODE(old.st_mode)
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)  # only root may
    if path.stat().st_gid != old.st_gid:  # another group gets no more than everyone does
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    path.chmod(mode)
