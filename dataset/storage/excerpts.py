"""Fetching some columns of some row groups of a remote Parquet file, and little else."""

import io
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from dataset.storage.files import MAX_METADATA_BYTES
from dataset.storage.remote import Remote, Span

MAGIC = b"PAR1"
TAIL_BYTES = 8  # the footer's length, then the magic
GAP_SHARE = 1 / 8  # of a neighbouring column: a smaller gap is fetched, to save a request


def fetch_footer(remote: Remote, path: str, size: int) -> pq.FileMetaData:
    end = size - TAIL_BYTES
    (tail,) = remote.fetch(path, [(end, size)])
    length = int.from_bytes(tail[:4], "little")
    if tail[4:] != MAGIC or length > min(end, MAX_METADATA_BYTES):
        raise ValueError("it doesn't end as a Parquet file does")
    (footer,) = remote.fetch(path, [(end - length, end)])
    return pq.read_metadata(pa.BufferReader(MAGIC + footer + tail))


def fetch_excerpt(
    remote: Remote,
    path: str,
    size: int,
    footer: pq.FileMetaData,
    row_groups: Iterable[int],
    columns: Sequence[str],
) -> pq.ParquetFile:
    """A file from which only those columns of those row groups can be read."""
    wanted = {span for group in row_groups for span in _spans(footer.row_group(group), columns)}
    spans = _joined(sorted(wanted))
    parts = _Parts([start for start, _ in spans], remote.fetch(path, spans), size)
    return pq.ParquetFile(parts, metadata=footer, pre_buffer=False, page_checksum_verification=True)


def _spans(group: pq.RowGroupMetaData, columns: Sequence[str]) -> Iterator[Span]:
    prefixes = tuple(f"{name}." for name in columns)
    for leaf in map(group.column, range(group.num_columns)):
        if f"{leaf.path_in_schema}.".startswith(prefixes):
            start = leaf.dictionary_page_offset or leaf.data_page_offset
            yield start, start + leaf.total_compressed_size


def _joined(spans: Sequence[Span]) -> list[Span]:
    """Fewer spans that cover these, and hold at most a quarter more."""
    joined: list[Span] = []
    previous = 0
    for start, end in spans:
        if joined and start - joined[-1][1] <= GAP_SHARE * max(previous, end - start):
            joined[-1] = joined[-1][0], end
        else:
            joined.append((start, end))
        previous = end - start
    return joined


class _Parts(io.RawIOBase):
    """A file of which only some parts are at hand."""

    def __init__(self, starts: Sequence[int], parts: Sequence[bytes], size: int) -> None:
        self._starts, self._parts, self._size, self._position = starts, parts, size, 0

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        number = bisect_right(self._starts, self._position) - 1
        first = self._position - self._starts[number]
        self._position += size
        return self._parts[number][first : first + size]
