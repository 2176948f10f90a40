"""Episodes and sentences as the networks take them. Frames stream, and only features are kept."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from math import ceil

import numpy as np
import torch
from torch import Tensor

from dataset.corpus import Corpus, Episode
from dataset.plumbing.errors import NicoError
from dataset.storage.columns import ACTION, EYE, FEATURES, STATE
from dataset.tasks.lexicon import Lexicon
from pvae.paired import Actions
from pvae.vision import Vision

POOL_BYTES = 500_000_000
POOL_EPISODES = 1500


class Tokens:
    """Numbers a vocabulary's phrases from 1. Token 0 begins and ends a sentence."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    def __len__(self) -> int:
        return len(self.lexicon.phrases) + 1

    def encode(self, sentences: Sequence[str]) -> Tensor:
        """(B, N), padded with 0."""
        try:
            return torch.tensor(self.lexicon.number(sentences))
        except KeyError as error:
            known = ", ".join(self.lexicon.phrases)
            raise NicoError(f"the model doesn't know the word {error}; it knows {known}.") from None

    def decode(self, tokens: Tensor) -> list[tuple[str, ...]]:
        """The phrases of tokens (B, N) up to the first 0. One that never ends gets an ellipsis."""
        return [self._phrases(row) for row in tokens.tolist()]

    def _phrases(self, row: list[int]) -> tuple[str, ...]:
        phrases = tuple(self.lexicon.phrases[token - 1] for token in takewhile(bool, row))
        return phrases if 0 in row else (*phrases, "…")


def frame_pool(
    corpus: Corpus, episodes: Sequence[Episode], vision: Vision, *, stride: int, seed: int
) -> Tensor:
    """A bounded sample of frames to fit the CAE to, (E, frames, 3, h, w), first frames first."""
    rng = np.random.default_rng(seed)
    chosen = [episodes[i] for i in sorted(rng.permutation(len(episodes))[:POOL_EPISODES])]
    room = POOL_BYTES // (len(chosen) * vision.background.numel())
    count = max(2, min(room, 1 + min(episode.length for episode in chosen) // stride))
    pool = torch.empty((len(chosen), count, *vision.background.shape), dtype=torch.uint8)
    for row, (episode, cells) in enumerate(corpus.stream(chosen, [EYE])):
        frames = [0, *rng.integers(episode.length, size=count - 1)]
        pool[row] = vision.prepare(corpus.decode(episode, EYE, cells[EYE][frames]))
    return pool


@torch.no_grad()
def stream_features(
    corpus: Corpus, episodes: Sequence[Episode], vision: Vision | None, stride: int
) -> Iterator[tuple[Episode, dict[str, np.ndarray], Tensor]]:
    """Each episode with its joint columns and the features (T, F) of every `stride`th frame."""
    seen = EYE if vision else FEATURES
    for episode, cells in corpus.stream(episodes, [STATE, ACTION, seen]):
        frames = corpus.decode(episode, seen, cells[seen][::stride])
        yield (
            episode,
            cells,
            vision(vision.prepare(frames)).cpu() if vision else torch.tensor(frames),
        )


def load_actions(
    corpus: Corpus, episodes: Sequence[Episode], vision: Vision | None, *, stride: int, horizon: int
) -> Actions:
    """Episodes padded to `horizon` frames, or to the longest of them if that is more."""
    steps = ceil(max(horizon, *(episode.length for episode in episodes)) / stride)
    joints, size = corpus.columns[STATE].shape[0], feature_size(corpus, vision)
    shapes = (steps, joints), (steps, size), (steps * stride, joints)
    # Filled in place: small tensors that outlive each episode's frames would fragment the heap.
    filled = [torch.empty(len(episodes), *shape) for shape in shapes]
    for row, (episode, cells, features) in enumerate(
        stream_features(corpus, episodes, vision, stride)
    ):
        own = torch.tensor(cells[STATE][::stride]), features, torch.tensor(cells[ACTION])
        for whole, part in zip(filled, own, strict=True):
            if not part.isfinite().all():
                raise corpus.files.damaged(episode.path, "holds numbers that are not finite")
            whole[row, : len(part)], whole[row, len(part) :] = part, part[-1]
    return Actions(filled[0], filled[1], filled[2], torch.tensor([e.length for e in episodes]))


def feature_size(corpus: Corpus, vision: Vision | None) -> int:
    return vision.size if vision else corpus.columns[FEATURES].shape[0]
