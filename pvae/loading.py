"""A corpus as a PyTorch dataset, for users' own models."""

import mmap
import os
import tempfile
import weakref
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch.utils.data import Dataset

from dataset.corpus import Corpus, Episode
from dataset.plumbing.errors import NicoError
from dataset.plumbing.writing import temporary_files
from dataset.storage.images import decode_frame

Side = Literal["train", "test"]


class Episodes(Dataset[dict[str, Any]]):
    """One side of a fold, an episode an item. Images are (T, C, H, W), colour ones uint8."""

    def __init__(self, corpus: str | Path | Corpus, fold: int = 0, split: Side = "train") -> None:
        self.corpus, self.episodes = _side(corpus, fold, split)

    def __len__(self) -> int:
        return len(self.episodes)

    def __getitem__(self, index: int) -> dict[str, Any]:
        ((episode, cells),) = self.corpus.stream([self.episodes[index]], list(self.corpus.columns))
        item: dict[str, Any] = {"task": episode.task, "descriptions": episode.descriptions}
        for name, column in self.corpus.columns.items():
            values = torch.from_numpy(self.corpus.decode(episode, name, cells[name]))
            item[name] = (
                _channels_first(values, column.shape) if column.dtype == "image" else values
            )
        return item


class Frames(Dataset[dict[str, Any]]):
    """One side of a fold, a frame an item. Images are (C, H, W), colour ones uint8.

    Parquet can only be read an episode at a time. So the frames, still compressed, are copied once
    to a temporary file, which every worker maps into memory and reads at random.
    """

    def __init__(self, corpus: str | Path | Corpus, fold: int = 0, split: Side = "train") -> None:
        corpus, episodes = _side(corpus, fold, split)
        self._images = {n: c.shape for n, c in corpus.columns.items() if c.dtype == "image"}
        self._numbers = np.dtype(
            [
                (name, column.dtype, column.shape if column.shape != (1,) else ())
                for name, column in corpus.columns.items()
                if name not in self._images
            ]
        )
        self._tasks = {episode.index: episode.task for episode in episodes}
        sizes = [np.zeros(1, np.int64)]
        with (
            temporary_files(),
            tempfile.NamedTemporaryFile(prefix="nico-frames-", delete=False) as file,
        ):
            self._path = file.name
            weakref.finalize(self, _remove, Path(file.name), os.getpid())
            for episode, cells in corpus.stream(episodes, list(corpus.columns)):
                numbers = np.empty(episode.length, self._numbers)
                for name in self._numbers.names or ():
                    numbers[name] = cells[name]
                rows = zip(
                    map(np.void.tobytes, numbers), *(cells[n] for n in self._images), strict=True
                )
                pieces = [piece for row in rows for piece in row]
                file.writelines(pieces)
                sizes.append(np.array(list(map(len, pieces))))
        self._ends = np.concatenate(sizes).cumsum()
        self._map: mmap.mmap | None = None

    def __len__(self) -> int:
        return (len(self._ends) - 1) // (1 + len(self._images))

    def __getitem__(self, index: int) -> dict[str, Any]:
        if self._map is None:
            with Path(self._path).open("rb") as file:
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        count = 1 + len(self._images)
        first = range(len(self))[index] * count
        ends = self._ends[first : first + count + 1].tolist()
        numbers = np.frombuffer(bytearray(self._map[ends[0] : ends[1]]), self._numbers)
        item: dict[str, Any] = {
            name: torch.from_numpy(numbers[name][0, ...].copy())
            for name in self._numbers.names or ()
        }
        for number, (name, shape) in enumerate(self._images.items(), 1):
            image = decode_frame(self._map[ends[number] : ends[number + 1]], shape)
            item[name] = _channels_first(torch.from_numpy(image), shape)
        return item | {"task": self._tasks[int(numbers["episode_index"][0])]}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_map": None}


def _side(location: str | Path | Corpus, fold: int, split: Side) -> tuple[Corpus, list[Episode]]:
    if split not in ("train", "test"):
        raise NicoError(f"there is no split {split!r}; choose from train, test.")
    corpus = location if isinstance(location, Corpus) else Corpus(location)
    corpus.require_intact()
    return corpus, corpus.split(fold)[split == "test"]


def _channels_first(images: torch.Tensor, shape: tuple[int, ...]) -> torch.Tensor:
    return images.movedim(-1, -3) if shape[2] == 3 else images.unsqueeze(-3)


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # not in a worker forked from the owner
        path.unlink(missing_ok=True)
