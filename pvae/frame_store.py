"""Some episodes' frames, for reading at random from any process."""

import mmap
import os
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from isal import isal_zlib

from dataset.corpus import Corpus, Episode
from dataset.plumbing.writing import temporary_files
from dataset.storage.columns import DEPTH, EYE, is_plane
from dataset.storage.images import decode_frame


class FrameStore:
    """Parquet can only be read an episode at a time. So the frames, still compressed, are copied
    once to a temporary file, which every worker maps into memory.

    An episode's numbers come first, as one array, and then each frame's pictures.
    """

    def __init__(self, corpus: Corpus, episodes: Sequence[Episode]) -> None:
        columns = corpus.columns
        self.pictures = {n: c for n, c in columns.items() if c.dtype == "image" or is_plane(n)}
        self._size = columns[EYE].shape[:2] if EYE in columns else ()
        self._row = np.dtype(
            [
                (name, column.dtype, column.shape if column.shape != (1,) else ())
                for name, column in columns.items()
                if name not in self.pictures
            ]
        )
        self.firsts = np.cumsum([0, *(episode.length for episode in episodes)])
        sizes = [np.zeros(1, np.int64)]
        with (
            temporary_files(),
            tempfile.NamedTemporaryFile(prefix="nico-frames-", delete=False) as file,
        ):
            self._path = file.name
            weakref.finalize(self, _remove, Path(file.name), os.getpid())
            for episode, cells in corpus.stream(episodes, list(columns)):
                numbers = np.empty(episode.length, self._row)
                for name in self._row.names or ():
                    numbers[name] = cells[name]
                pieces = [numbers.tobytes()] + [
                    isal_zlib.compress(cells[name][frame], 1)
                    if is_plane(name)
                    else cells[name][frame]
                    for frame in range(episode.length)
                    for name in self.pictures
                ]
                file.writelines(pieces)
                sizes.append(np.array(list(map(len, pieces))))
        self._ends = np.concatenate(sizes).cumsum()
        self._map: mmap.mmap | None = None

    def numbers(self, episode: int) -> np.ndarray:
        """(T,): a read-only record for each frame, with each column that is no picture."""
        return np.frombuffer(self._piece(self._first_piece(episode)), self._row)

    def picture(self, episode: int, frame: int, name: str) -> np.ndarray:
        """As `Corpus.decode` gives a frame."""
        place = 1 + frame * len(self.pictures) + list(self.pictures).index(name)
        data, column = self._piece(self._first_piece(episode) + place), self.pictures[name]
        if not is_plane(name):
            return decode_frame(bytes(data), column.shape)
        plane = np.frombuffer(isal_zlib.decompress(data), column.dtype).copy()
        return plane.reshape(self._size) if name.startswith(DEPTH) else plane

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_map": None}

    def _first_piece(self, episode: int) -> int:
        return episode + int(self.firsts[episode]) * len(self.pictures)

    def _piece(self, number: int) -> memoryview:
        if self._map is None:
            with Path(self._path).open("rb") as file:
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return memoryview(self._map)[self._ends[number] : self._ends[number + 1]]


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # not in a worker forked from the owner
        path.unlink(missing_ok=True)
