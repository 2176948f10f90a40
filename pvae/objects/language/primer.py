"""Every sentence that a model is taught with: the corpus's own, and those made from them."""

import random
from collections.abc import Collection, Sequence
from functools import cache
from math import ceil

import torch
from torch import Tensor

from dataset.corpus import Episode
from pvae.objects.language.clauses import joined, seams_in
from pvae.objects.language.reader import unpadded
from pvae.objects.language.rewording import Rewording
from pvae.objects.language.sentences import UNKNOWN, Example, Kind, Words
from pvae.objects.language.vocabulary import Cutter, Vocabulary

OWN = 24  # the most that are kept of a step's own sentences
REWORDED_SHARE = 0.6  # of the sentences drawn
SURVEYED = 2000  # sentences of two steps, in which joins are sought


def sentences_of_steps(episode: Episode) -> list[Sequence[str]]:
    return [step.sentences for step in episode.steps] or [episode.descriptions]


class Primer:
    """About `size` sentences are made by rewording, and a quarter as many of each other sort."""

    def __init__(
        self, episodes: Sequence[Episode], reserved: Collection[str], size: int, seed: int
    ) -> None:
        chance, cut = random.Random(seed), cache(Cutter(episodes[0].corpus.manifest.vocabulary))
        self.texts = [
            chance.sample(list(own), min(OWN, len(own)))
            for e in episodes
            for own in sentences_of_steps(e)
        ]
        own = [[cut(text) or (UNKNOWN,) for text in texts] for texts in self.texts]
        clauses = [words for of_step in own for words in of_step]
        pairs = [cut(text) for e in episodes if len(e.steps) == 2 for text in e.descriptions]
        self.seams = seams_in(pairs[:SURVEYED], clauses)
        rewording = Rewording(clauses, reserved, seed)
        each = ceil(size / len(own)) if rewording.applies else 0
        made = [[rewording.reworded(of_step) for _ in range(each)] for of_step in own]
        examples = [[*map(Example, a), *b] for a, b in zip(own, made, strict=True)]
        refused = [
            rewording.not_to_act_on(words)
            for words in chance.choices(clauses, k=size // 4 * bool(each))
        ]
        # "Lift it and put it on the cube" is one step, so "it" may not follow a lift.
        followed = [
            number < len(e.steps) - 1
            for e in episodes
            for number in range(len(sentences_of_steps(e)))
        ]
        sequences = _sequences(
            examples,
            followed,
            refused,
            [*self.seams.joins * 3, *rewording.joins],
            size // 4,
            chance,
        )

        good = [example for of_step in examples for example in of_step]
        meant = [*good, *(e for e in refused if e.kind == Kind.NEGATED)]
        familiar = {word for e in meant for word in e.words} | {
            w for join in [*self.seams.joins, *rewording.joins] for w in join
        }
        self.words = sorted(familiar - {UNKNOWN})
        self.foreign_words = sorted(
            {word for e in refused for word in e.words} - familiar - {UNKNOWN}
        )
        vocabulary = Vocabulary([*self.words, *self.foreign_words])
        self.tokens = vocabulary.encode([e.words for e in [*good, *refused]])
        self._kinds = torch.tensor([e.kind for e in [*good, *refused]])
        self._own, self._each, self._good = torch.tensor(list(map(len, own))), each, len(good)
        self._first = (self._own + each).cumsum(0) - self._own - each
        self._sequences = vocabulary.encode([words for words, _ in sequences])
        self._tags = torch.tensor(
            [[*t, *[0] * (self._sequences.shape[1] - len(t))] for _, t in sequences],
            dtype=torch.int8,
        )

    def of_steps(
        self, steps: Tensor, generator: torch.Generator, reworded: float = REWORDED_SHARE
    ) -> tuple[Tensor, Tensor]:
        """The tokens (B, T) and kinds (B,) of a sentence for each of some steps (B,)."""
        sort, which = torch.rand((2, len(steps)), generator=generator)
        own, made = self._own[steps], (sort < reworded) & (self._each > 0)
        rows = self._first[steps] + torch.where(made, own + which * self._each, which * own).long()
        return unpadded(self.tokens[rows]), self._kinds[rows]

    def word_shares(self) -> Tensor:
        """(steps, words): the share of each step's own sentences that have each word."""
        shares = torch.zeros(len(self._own), 2 + len(self.words) + len(self.foreign_words))
        for own, first, count in zip(shares, self._first.tolist(), self._own.tolist(), strict=True):
            tokens = self.tokens[first : first + count].long()
            own += own.new_zeros(count, len(own)).scatter_(1, tokens, 1).mean(0)
        return shares

    def mean_lengths(self) -> Tensor:
        """(steps,): the number of words in each step's sentences."""
        lengths = (self.tokens[: self._good] != 0).sum(1).float()
        return torch.stack([own.mean() for own in lengths.split((self._own + self._each).tolist())])

    def to_refuse(self, count: int, generator: torch.Generator) -> tuple[Tensor, Tensor] | None:
        if self._good == len(self.tokens):
            return None
        rows = torch.randint(self._good, len(self.tokens), (count,), generator=generator)
        return unpadded(self.tokens[rows]), self._kinds[rows]

    def to_split(self, count: int, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        """The tokens (B, T) and tags (B, T) of sentences with one step or several."""
        rows = torch.randint(len(self._sequences), (count,), generator=generator)
        tokens = unpadded(self._sequences[rows])
        return tokens, self._tags[rows, : tokens.shape[1]].long()


def _sequences(
    examples: Sequence[Sequence[Example]],
    followed: Sequence[bool],
    refused: Sequence[Example],
    joins: Sequence[Words],
    count: int,
    chance: random.Random,
) -> list[tuple[Words, Sequence[int]]]:
    """Sentences of one clause or several, with their tags. A comma alone may join two."""
    leading = [own for own, is_followed in zip(examples, followed, strict=True) if is_followed]
    found: list[tuple[Words, Sequence[int]]] = []
    for length in chance.choices([1, 2, 3, 4], [5, 4, 2, 0.3], k=count):
        clauses: list[Example] = []
        for _ in range(length):
            pool = refused if refused and chance.random() < 0.1 else chance.choice(examples)
            clause = chance.choice(pool)
            if clauses and clause.kind == Kind.SAME_OBJECT:
                clauses[-1:] = [chance.choice(chance.choice(leading))] if leading else []
            clauses.append(clause)
        found.append(joined([clause.words for clause in clauses], [*joins, ()], chance))
    return found
