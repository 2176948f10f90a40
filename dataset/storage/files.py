"""The files of a corpus, on disk or at a URL, read with their size and hash checked."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from dataset.plumbing.errors import NicoError
from dataset.storage.manifest import FileRecord
from dataset.storage.remote import Remote

MAX_METADATA_BYTES = 1_000_000_000
MAX_POINTER_BYTES = 1024
POINTER_START = b"version https://git-lfs"
POINTER = "is a Git LFS pointer: install Git LFS, and run `git lfs pull` in the corpus's folder"
ALTERED = "has been altered: its SHA-256 is not the recorded one"


class DamagedFileError(NicoError):
    """A file of a corpus is not what the corpus says it is."""

    def __init__(self, location: str, path: str, fault: str) -> None:
        remedy = "" if fault == POINTER else " Download it again, or generate it in a new folder."
        super().__init__(f"{location}/{path} {fault}.{remedy}")
        self.path, self.fault = path, fault


class Files:
    """A folder or a URL. Anything without `://` is a path. `location` holds no credentials."""

    def __init__(self, location: str | Path) -> None:
        self.remote = Remote(str(location)) if "://" in str(location) else None
        self.location = self.remote.location if self.remote else str(Path(location).expanduser())
        self._intact: dict[str, tuple[object, ...]] = {}  # each file's state when it was hashed

    @contextmanager
    def reading(self, path: str) -> Iterator[None]:
        """Whatever goes wrong inside becomes an error that names the file."""
        try:
            yield
        except NicoError:
            raise
        except Exception as error:  # each file system and decoder has errors of its own
            # A traceback would print the cause, and with it the URL.
            raise self.damaged(path, self._fault(error)) from (None if self.remote else error)

    @contextmanager
    def open(self, path: str) -> Iterator[IO[bytes]]:
        """Open a file. Whatever goes wrong in reading it becomes an error that names it."""
        with self.reading(path), self._open(path) as file:
            yield file

    def read(self, path: str, record: FileRecord | None = None) -> bytes:
        """A whole file."""
        with self.open(path) as file:
            if (size := file.seek(0, 2)) > MAX_METADATA_BYTES:
                raise self.damaged(path, f"is over the limit of {MAX_METADATA_BYTES:,} bytes")
            file.seek(0)
            data = file.read(size)
        if data.startswith(POINTER_START):
            raise self.damaged(path, POINTER)
        if record:
            if _is_text(path) and len(data) > record.bytes:
                data = data.replace(b"\r\n", b"\n")  # undoes Git's core.autocrlf
            self._compare(path, len(data), hashlib.sha256(data).hexdigest(), record)
        return data

    def record(self, path: str) -> FileRecord:
        """A file's hash and size as they are now."""
        with self.open(path) as file:
            return _record(file)

    def check(self, path: str, record: FileRecord) -> None:
        """Refuse a file that isn't the recorded one."""
        if _is_text(path):
            self.read(path, record)
        else:
            with self.open(path) as file:
                self.check_open(path, file, record)

    def check_open(self, path: str, file: IO[bytes], record: FileRecord) -> None:
        """Check an open file. One on disk is hashed again only if it has changed."""
        state = record.sha256, None if self.remote else _state(file)
        if self._intact.get(path) != state:
            if not self.remote:
                file.seek(0)
            found = _record(file)
            self._compare(path, found.bytes, found.sha256, record)
            self._intact[path] = state

    def check_size(self, path: str, record: FileRecord) -> None:
        """Check what is known without reading a file: its size, and the hash that the Hub gives."""
        with self.reading(path):
            if self.remote:
                size, sha256 = self.remote.describe(path)
            else:
                size, sha256 = Path(self.location, path).stat().st_size, None
        if _is_text(path) and size != record.bytes:
            self.read(path, record)
        elif size is not None:
            self._compare(path, size, sha256 or record.sha256, record)

    def check_sizes(self, records: Mapping[str, FileRecord]) -> None:
        if self.remote:
            self.remote.for_each(lambda path: self.check_size(path, records[path]), list(records))
        else:
            for path, record in records.items():
                self.check_size(path, record)

    def damaged(self, path: str, fault: str) -> DamagedFileError:
        return DamagedFileError(self.location, path, fault)

    def _compare(self, path: str, size: int, sha256: str, recorded: FileRecord) -> None:
        if (size, sha256) == (recorded.bytes, recorded.sha256):
            return
        if size < MAX_POINTER_BYTES:
            self.read(path)  # which names a pointer as one
        if size < recorded.bytes:
            raise self.damaged(path, f"is truncated: {size:,} of {recorded.bytes:,} bytes")
        raise self.damaged(path, ALTERED)

    def _fault(self, error: BaseException) -> str:
        if getattr(error.__cause__, "status", 404) != 404:
            error = error.__cause__ or error  # fsspec calls a file missing if it is refused it
        if isinstance(error, FileNotFoundError | NotADirectoryError):
            return "is missing"
        return f"can't be read ({self.remote.explain(error) if self.remote else error})"

    def _open(self, path: str) -> IO[bytes]:
        return self.remote.open(path) if self.remote else Path(self.location, path).open("rb")


def _is_text(path: str) -> bool:
    return path.endswith(".json")


def _record(file: IO[bytes]) -> FileRecord:
    digest, size = hashlib.sha256(), 0
    while block := file.read(2**22):
        digest.update(block)
        size += len(block)
    return FileRecord(sha256=digest.hexdigest(), bytes=size)


def _state(file: IO[bytes]) -> tuple[int, ...]:
    status = os.fstat(file.fileno())
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
