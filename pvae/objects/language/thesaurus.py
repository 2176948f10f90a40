"""Reading a word that training never had as one that it had, with a pretrained encoder.

Each word is encoded alone. The encoder's reading of a whole sentence spreads a colour over the
words around it, and encoding every training sentence would take longer than the rest of training.
"""

import hashlib
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from dataset.plumbing.errors import NicoError

SPELLING = 0.74  # difflib's ratio, from which one word may be a slip for another
# The least likeness of a synonym, as a quantile of that of each known word to its nearest.
SYNONYM = 0.25
LEAST_LIKENESS = 0.3  # whatever that is, since a small vocabulary may have no synonyms


class Encoder:
    """A Hugging Face encoder, by name or from a folder. Only safetensors are read, and no code."""

    def __init__(self, name: str) -> None:
        try:
            import transformers
        except ImportError:
            raise NicoError('--language needs an extra: pip install ".[language]"') from None
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            model = transformers.AutoModelForTextEncoding.from_pretrained(
                name, trust_remote_code=False, use_safetensors=True, dtype="float32"
            )
        except (OSError, ValueError) as error:
            raise NicoError(
                f"the language encoder {name} can't be loaded ({str(error).splitlines()[0]}). "
                "Check its name and the connection, or name a folder that holds it."
            ) from None
        self._model: Any = model.eval()

    @cached_property
    def sha256(self) -> str:
        """Of its weights, but for a pooler, which many files lack and which is never used."""
        digest = hashlib.sha256()
        for name, weights in sorted(self._model.named_parameters()):
            if "pooler" not in name:
                digest.update(weights.detach().contiguous().numpy().data)
        return digest.hexdigest()

    @torch.no_grad()
    def vectors(self, words: Sequence[str]) -> Tensor:
        """(N, D): the mean over each word's tokens."""
        batch = self._tokenizer(
            list(words), padding=True, truncation=True, max_length=16, return_tensors="pt"
        )
        mask = batch["attention_mask"][..., None]
        return (self._model(**batch).last_hidden_state * mask).sum(1) / mask.sum(1)

    def has_whole(self, word: str) -> bool:
        return len(self._tokenizer.tokenize(f" {word}")) == 1


class Thesaurus:
    def __init__(self, encoder: Encoder, known: Sequence[str]) -> None:
        self._encoder, self._known = encoder, list(known)
        vectors = encoder.vectors(self._known)
        self._mean = vectors.mean(0)
        self._vectors = functional.normalize(vectors - self._mean)
        nearest = (self._vectors @ self._vectors.T).fill_diagonal_(-1).amax(1)
        self._least = max(float(nearest.quantile(SYNONYM)), LEAST_LIKENESS)

    def readings(self, word: str) -> dict[str, float]:
        """The known words that it may mean or be a slip for, each with a score up to about 1."""
        likeness = (
            self._vectors @ functional.normalize(self._encoder.vectors([word]) - self._mean)[0]
        )
        found = slips_for(word, self._known)
        # A word that the encoder has whole is a real one, so its meaning comes first.
        real = self._encoder.has_whole(word)
        for value, number in zip(
            *(part.tolist() for part in likeness.topk(min(3, len(likeness)))), strict=True
        ):
            if value >= self._least:
                found[self._known[number]] = max(
                    found.get(self._known[number], 0), value + 0.5 * real
                )
        return found


def slips_for(word: str, known: Sequence[str]) -> dict[str, float]:
    """The known words that it is spelt most like, best first, each with how alike they are."""
    swaps = (word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(len(word) - 1))
    found = {swap: 0.95 for swap in swaps if swap in known}
    for close in get_close_matches(word, known, 4, SPELLING):
        found.setdefault(close, SequenceMatcher(None, close, word).ratio())
    return found
