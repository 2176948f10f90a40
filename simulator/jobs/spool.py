"""Keeping a large episode on disk while its shard is made.

An episode is one row group, which Parquet's writer must be given whole. So its cells wait in
temporary files, the writer reads them as mapped memory, and what it has read is given back.
"""

import io
import mmap
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from dataset.plumbing.errors import NicoError

MAX_BYTES_IN_MEMORY = 4_000_000  # of one column
_mapped: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()


class Spool:
    """The cells of one column: image files, or planes. Once they are many, they move to disk."""

    def __init__(self) -> None:
        self._waiting: list[Any] = []
        self._ends = [0]
        self._file: Any = None

    def extend(self, cells: Iterable[Any]) -> None:
        for cell in cells:
            self._waiting.append(cell)
            self._ends.append(self._ends[-1] + memoryview(cell).nbytes)
        if self._ends[-1] > MAX_BYTES_IN_MEMORY:
            try:
                self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
                self._file.writelines(self._waiting)
                self._file.flush()
            except OSError as error:
                raise NicoError(
                    f"can't write in {tempfile.gettempdir()}: {error.strerror}. Put that right or "
                    "set TMPDIR, and run the same command again."
                ) from None
            self._waiting.clear()

    def finish(self) -> Sequence[Any]:
        """All the cells: as they were given, or as views of the file."""
        if not self._file:
            return self._waiting
        with self._file:
            memory = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        _mapped.add(memory)
        return [memoryview(memory)[start:end] for start, end in pairwise(self._ends)]


class ReleasingSink(io.BytesIO):
    """Takes a shard's bytes. Each write shows that more cells have been read and can be let go."""

    def write(self, data: Any) -> int:
        if hasattr(mmap, "MADV_DONTNEED"):  # not on Windows, which lets them go when it needs to
            for memory in _mapped:
                memory.madvise(mmap.MADV_DONTNEED)
        return super().write(data)
