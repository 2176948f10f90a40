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
    """A set of phrases. Where several fit, the longest wins.

    An imported vocabulary is `verbatim`: its letter case and punctuation may tell words apart.
    """

    def __init__(self, phrases: Iterable[str], verbatim: bool = False) -> None:
        self._plain = str.strip if verbatim else normalise
        self.phrases = sorted(set(map(self._plain, phrases)) - {""})
        self._numbers = {phrase: number for number, phrase in enumerate(self.phrases, 1)}
        longest_first = sorted(self.phrases, key=len, reverse=True)
        known = "|".join(map(re.escape, longest_first)) or "(?!)"
        # Some scripts have no spaces, so phrases may touch, but together they must fill the word.
        self._pattern = re.compile(rf"(?:{known})(?=(?>{known})*(?: |$))|\S+")

    def cut(self, sentence: str) -> tuple[str, ...]:
        """The sentence's phrases in order. An unknown word comes back as it is."""
        return tuple(self._pattern.findall(self._plain(sentence)))

    def number(self, sentences: Iterable[str]) -> list[list[int]]:
        """Rows of one length: 0, each phrase's place counted from 1, and 0 to the end."""
        rows = [[self._numbers[phrase] for phrase in self.cut(sentence)] for sentence in sentences]
        longest = max(map(len, rows))
        return [[0, *row, *[0] * (1 + longest - len(row))] for row in rows]
