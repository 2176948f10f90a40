"""Telling the steps of a sentence apart."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from pvae.objects.language.reader import PADDING, Reader
from pvae.objects.language.sentences import Words

LONGEST_JOIN, RARE_JOIN = 5, 0.04  # words; and a share of the sentences with several steps
PAIR_SLOTS = 262_139


class Tag(IntEnum):
    INSIDE = 0
    FIRST = 1  # the first word of a clause
    JOIN = 2


class Seams(NamedTuple):
    """How a corpus puts two steps into one sentence."""

    joins: list[Words]  # what stands between them, commonest first
    closers: list[str]  # the words that come before a join,
    openers: list[str]  # and after one


def seams_in(sequences: Iterable[Words], clauses: Iterable[Words]) -> Seams:
    """A join is what lies between the longest beginning and ending that read as `clauses`."""
    known = {triple for words in set(clauses) for triple in _triples(words)}

    def reads(words: Words) -> bool:
        return known.issuperset(_triples(words))

    found: dict[Words, list[Words]] = defaultdict(list)
    for words in sequences:
        end = next((n for n in range(len(words) - 1, 0, -1) if reads(words[:n])), 0)
        begin = next((n for n in range(end, len(words)) if reads(words[n:])), len(words))
        if end and begin < len(words) and begin - end <= LONGEST_JOIN:
            found[words[end:begin]].append((words[end - 1], words[begin]))
    least = RARE_JOIN * sum(map(len, found.values()))
    joins = sorted((j for j in found if len(found[j]) >= least), key=lambda j: -len(found[j]))
    closers, openers = (sorted({pair[side] for j in joins for pair in found[j]}) for side in (0, 1))
    return Seams(joins, closers, openers)


def joined(
    clauses: Sequence[Words], joins: Sequence[Words], chance: random.Random
) -> tuple[Words, list[Tag]]:
    """Clauses as one sentence, and the tag of each of its words."""
    words: list[str] = []
    tags: list[Tag] = []
    for clause in clauses:
        join = chance.choice(joins) if words else ()
        words += [*join, *clause]
        tags += [*[Tag.JOIN] * len(join), Tag.FIRST, *[Tag.INSIDE] * (len(clause) - 1)]
    return tuple(words), tags


class Splitter(nn.Module):
    pairs: Tensor  # by hash, the log to base 2 of how often two tokens were neighbours in training

    def __init__(self, words: int) -> None:
        super().__init__()
        self.register_buffer("pairs", torch.zeros(PAIR_SLOTS, dtype=torch.uint8))
        self.reader, self.tags = Reader(words, 32), nn.Linear(64, len(Tag))

    def note_pairs(self, tokens: Tensor) -> None:
        counts = _pairs(tokens).flatten().bincount(minlength=PAIR_SLOTS)
        self.pairs.copy_((1 + counts).log2().ceil())

    def familiarity(self, tokens: Tensor) -> Tensor:
        """(B,): how usual the pairs of neighbours in each sentence (B, T) are, in bits."""
        return self.pairs[_pairs(tokens)].sum(1)

    def loss(self, tokens: Tensor, tags: Tensor) -> Tensor:
        losses = functional.cross_entropy(self._logits(tokens).mT, tags, reduction="none")
        return (losses * (tokens != PADDING)).sum(1).mean()

    @torch.no_grad()
    def split(self, tokens: Tensor) -> list[list[int]]:
        """The places of each clause's words in a sentence (T,)."""
        chances = self._logits(tokens[None].long())[0].softmax(1)
        clauses: list[list[int]] = []
        between = True
        # A word such as "and" may as well begin a clause as join it, so breaks are found first.
        for place, (inside, first, join) in enumerate(chances.tolist()):
            between = between or inside < 0.5
            if between and join > max(first, inside):
                continue
            if between:
                clauses.append([])
                between = False
            clauses[-1].append(place)
        return clauses or [list(range(len(tokens)))]

    def _logits(self, tokens: Tensor) -> Tensor:
        return 3 * self.tags(self.reader(tokens))


def _pairs(tokens: Tensor) -> Tensor:
    framed = functional.pad(tokens.long(), (1, 1))
    return (framed[:, :-1] * 7919 + framed[:, 1:]) % PAIR_SLOTS


def _triples(words: Words) -> list[Words]:
    framed = ("", "", *words, "")
    return [framed[place : place + 3] for place in range(len(framed) - 2)]
