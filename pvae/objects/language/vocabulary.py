"""The listener's words, and their numbers."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from dataset.tasks.lexicon import Lexicon, normalise
from pvae.objects.language.sentences import UNKNOWN, Words


class Vocabulary:
    """Token 0 is padding, and token 1 any unknown word."""

    def __init__(self, words: Sequence[str]) -> None:
        self._numbers = {word: number for number, word in enumerate([UNKNOWN, *words], 1)}

    def __len__(self) -> int:
        return 1 + len(self._numbers)

    def encode(self, sentences: Sequence[Words]) -> Tensor:
        """(B, T) int32."""
        tokens = np.zeros((len(sentences), max([1, *map(len, sentences)])), np.int32)
        for row, words in zip(tokens, sentences, strict=True):
            row[: len(words)] = [self._numbers.get(word, 1) for word in words]
        return torch.from_numpy(tokens)


class Cutter:
    """Cuts text into words. A script without spaces is cut into the corpus's own."""

    def __init__(self, phrases: Sequence[str], more: Sequence[str] = ()) -> None:
        self._lexicon = Lexicon(word for phrase in phrases for word in normalise(phrase).split())
        self._whole = {*self._lexicon.phrases, *more}

    def __call__(self, text: str) -> Words:
        return tuple(
            part
            for word in normalise(text).split()
            for part in (
                (word,) if word in self._whole or word.isascii() else self._lexicon.cut(word)
            )
        )
