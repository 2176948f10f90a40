"""Folders for output: whether one is free, and keeping other processes out of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from dataset.plumbing.errors import NicoError
from dataset.plumbing.writing import writing_to

UNFINISHED = ".unfinished"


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


def require_new_gif(out: str | Path) -> None:
    if Path(out).suffix.lower() != ".gif":
        raise NicoError(f"{out} must end in .gif.")
    require_new(Path(out))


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
