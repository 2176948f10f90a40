"""A corpus as a PyTorch dataset, for users' own models."""

from collections.abc import Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.storage.columns import ACTION, HAND_ACTION, HAND_POSE, is_plane, read_as
from dataset.storage.statistics import measure, quantiles
from pvae.frame_store import FrameStore

Side = Literal["train", "test"]
Item = dict[str, Any]
MAX_SPAN = 1000  # frames of a chunk or a history
STATISTICS_FRAMES = 2_000_000  # at most, evenly spread


class _Fold(Dataset[Item]):
    def __init__(self, corpus: str | Path | Corpus, fold: int, split: Side) -> None:
        if split not in ("train", "test"):
            raise NicoError(f"there is no split {split!r}; choose from train, test.")
        self.corpus = corpus if isinstance(corpus, Corpus) else Corpus(corpus)
        self.corpus.require_intact()
        self.fold, self.episodes = fold, self.corpus.split(fold)[split == "test"]

    @cached_property
    def statistics(self) -> dict[str, dict[str, Tensor]]:
        """Of each column of real numbers: `min`, `max`, `mean`, `std` and `q01` to `q99`.

        They are of the fold's training episodes, on either side of it.
        """
        corpus, training = self.corpus, self.corpus.split(self.fold)[0]
        names = [n for n, c in corpus.columns.items() if c.dtype == "float32" and not is_plane(n)]
        every = 1 + sum(episode.length for episode in training) // STATISTICS_FRAMES
        parts = [
            {name: own[e.index % every :: every].copy() for name, own in cells.items()}
            for e, cells in corpus.stream(training, names)
        ]
        found = {}
        for name in names:
            values = np.concatenate([part[name] for part in parts])
            values = values.reshape(len(values), -1)
            figures = measure(values, len(values)) | quantiles(values)
            found[name] = {key: torch.tensor(own) for key, own in figures.items() if key != "count"}
        return found


class Episodes(_Fold):
    """One side of a fold, an episode an item. Images are (T, C, H, W), colour ones uint8."""

    def __init__(self, corpus: str | Path | Corpus, fold: int = 0, split: Side = "train") -> None:
        super().__init__(corpus, fold, split)

    def __len__(self) -> int:
        return len(self.episodes)

    def __getitem__(self, index: int) -> Item:
        ((episode, cells),) = self.corpus.stream([self.episodes[index]], list(self.corpus.columns))
        item: Item = {"task": episode.task, "descriptions": episode.descriptions}
        for name, own in cells.items():
            item[read_as(name)] = _tensor(name, self.corpus.decode(episode, name, own))
        return item

    @staticmethod
    def collate(items: Sequence[Item]) -> Item:
        """A `collate_fn` that pads with zeros, and adds `length` and the mask `is_pad` (B, T)."""
        batch: Item = {
            name: pad_sequence([item[name] for item in items], batch_first=True)
            if isinstance(first, Tensor)
            else [item[name] for item in items]
            for name, first in items[0].items()
        }
        lengths = torch.tensor([len(item[ACTION]) for item in items])
        return batch | {
            "length": lengths,
            "is_pad": torch.arange(int(lengths.max())) >= lengths[:, None],
        }


class Frames(_Fold):
    """One side of a fold, a frame an item. Images are (C, H, W), colour ones uint8.

    With `chunk`, actions are those of so many frames from this one on. With `history`, observations
    are those of so many frames up to it. Past an episode's ends its first or last frame is
    repeated, where `action_is_pad` and `observation_is_pad` are true.
    """

    def __init__(
        self,
        corpus: str | Path | Corpus,
        fold: int = 0,
        split: Side = "train",
        *,
        chunk: int | None = None,
        history: int | None = None,
    ) -> None:
        for name, span in {"chunk": chunk, "history": history}.items():
            if span is not None and not (isinstance(span, Integral) and 1 <= span <= MAX_SPAN):
                raise NicoError(f"{name} must be from 1 to {MAX_SPAN} frames, not {span!r}.")
        super().__init__(corpus, fold, split)
        self._store = FrameStore(self.corpus, self.episodes)
        self._tasks = [episode.frame_tasks for episode in self.episodes]
        self._offsets: dict[str, np.ndarray] = {}
        if chunk:
            self._offsets["action"] = np.arange(chunk)
        if history:
            self._offsets["observation"] = np.arange(1 - history, 1)
        self._columns = [(name, read_as(name), _kind(name)) for name in self.corpus.columns]

    def __len__(self) -> int:
        return int(self._store.firsts[-1])

    def __getitem__(self, index: int) -> Item:
        store, index = self._store, range(len(self))[index]
        episode = int(np.searchsorted(store.firsts, index, "right")) - 1
        frame, numbers = index - int(store.firsts[episode]), store.numbers(episode)
        tasks, spans = self._tasks[episode], {}
        item: Item = {"task": tasks[frame % len(tasks)]}
        for kind, offsets in self._offsets.items():
            spans[kind] = (frame + offsets).clip(0, len(numbers) - 1)
            item[f"{kind}_is_pad"] = torch.from_numpy(spans[kind] != frame + offsets)
        for name, key, kind in self._columns:
            if name not in store.pictures:
                item[key] = torch.from_numpy(np.array(numbers[name][spans.get(kind, frame)]))
            elif kind in spans:
                pictures = [store.picture(episode, own, name) for own in spans[kind]]
                item[key] = _tensor(name, np.stack(pictures))
            else:
                item[key] = _tensor(name, store.picture(episode, frame, name))
        return item


def _kind(name: str) -> str:
    if name in (ACTION, HAND_ACTION):
        return "action"
    return "observation" if name == HAND_POSE or read_as(name).startswith("observation.") else ""


def _tensor(name: str, values: np.ndarray) -> Tensor:
    """With the channels first, if it is an image."""
    tensor = torch.from_numpy(values)
    if not read_as(name).startswith("observation.images."):
        return tensor
    return tensor.movedim(-1, -3) if values.dtype == np.uint8 else tensor.unsqueeze(-3)
