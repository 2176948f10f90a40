"""Cutting sentences into known phrases, in any script."""

import re
import unicodedata
from collections.abc import Iterable


def normalise(text: str) -> str:
    """Text without letter case or punctuation, and with single spaces."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    kept = (" " if unicodedata.category(c)[0] in "PZC" else c for c in folded)
    return " ".join("".join(kept).split())


class Lexicon:
    """A set of phrases. Where several fit, the longest wins."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self.phrases = sorted({normalise(phrase) for phrase in phrases} - {""})
        longest_first = sorted(self.phrases, key=len, reverse=True)
        known = "|".join(map(re.escape, longest_first)) or "(?!)"
        # Some scripts have no spaces, so phrases may touch, but together they must fill the word.
        self._pattern = re.compile(rf"(?:{known})(?=(?>{known})*(?: |$))|\S+")

    def cut(self, sentence: str) -> tuple[str, ...]:
        """The sentence's phrases in order. An unknown word comes back as it is."""
        return tuple(self._pattern.findall(normalise(sentence)))
