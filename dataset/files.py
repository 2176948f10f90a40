"""The files of a corpus, on disk or at a URL, read with their size and hash checked."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from dataset.errors import NicoError
from dataset.manifest import FileRecord

MAX_METADATA_BYTES = 500_000_000


class DamagedFileError(NicoError):
    """A file of a corpus is not what the corpus says it is."""

    def __init__(self, location: str, path: str, fault: str) -> None:
        super().__init__(
            f"{location}/{path} {fault}. Download it again, or generate it in a new folder."
        )
        self.path, self.fault = path, fault


class Files:
    """A folder or a URL. Anything without `://` is a path."""

    def __init__(self, location: str | Path) -> None:
        self.remote = "://" in str(location)
        self.location = (
            str(location).rstrip("/") if self.remote else str(Path(location).expanduser())
        )

    @contextmanager
    def open(self, path: str) -> Iterator[IO[bytes]]:
        """Open a file. Whatever goes wrong in reading it becomes an error that names it."""
        try:
            with self._open(path) as file:
                yield file
        except NicoError:
            raise
        except (FileNotFoundError, NotADirectoryError):
            raise self.damaged(path, "is missing") from None
        except Exception as error:  # each file system and decoder has errors of its own
            raise self.damaged(path, f"can't be read ({error})") from error

    def read(self, path: str, record: FileRecord | None = None) -> bytes:
        """A whole file of metadata."""
        with self.open(path) as file:
            if (size := file.seek(0, 2)) > MAX_METADATA_BYTES:
                raise self.damaged(path, f"is over the limit of {MAX_METADATA_BYTES:,} bytes")
            file.seek(0)
            data = file.read(size)
        if record:
            self._compare(
                path, FileRecord(sha256=hashlib.sha256(data).hexdigest(), bytes=size), record
            )
        return data

    def record(self, path: str) -> FileRecord:
        """A file's hash and size as they are now."""
        digest, size = hashlib.sha256(), 0
        with self.open(path) as file:
            while block := file.read(2**22):
                digest.update(block)
                size += len(block)
        return FileRecord(sha256=digest.hexdigest(), bytes=size)

    def check(self, path: str, record: FileRecord) -> None:
        self._compare(path, self.record(path), record)

    def damaged(self, path: str, fault: str) -> DamagedFileError:
        return DamagedFileError(self.location, path, fault)

    def _compare(self, path: str, found: FileRecord, recorded: FileRecord) -> None:
        if found.bytes < recorded.bytes:
            raise self.damaged(path, f"is truncated: {found.bytes:,} of {recorded.bytes:,} bytes")
        if found != recorded:
            raise self.damaged(path, "has been altered: its SHA-256 is not the recorded one")

    def _open(self, path: str) -> IO[bytes]:
        if not self.remote:
            return (Path(self.location) / path).open("rb")
        import fsspec

        file_system, root = fsspec.core.url_to_fs(self.location)
        return file_system.open(f"{root}/{path}", "rb")
