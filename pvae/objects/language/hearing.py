"""From a sentence as it was typed to clauses of words that the listener has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import torch
from torch import Tensor

from pvae.objects.language.clauses import Splitter
from pvae.objects.language.sentences import UNKNOWN
from pvae.objects.language.thesaurus import Encoder, Thesaurus, slips_for
from pvae.objects.language.vocabulary import Cutter, Vocabulary
from pvae.performing import Refusal
from pvae.record import ObjectFacts

MAX_CHARACTERS = 1000
NEIGHBOUR = 0.015  # added to a reading's score for each bit of its neighbours' familiarity


@dataclass(frozen=True)
class Clause:
    text: str
    tokens: Tensor  # (1, T)


class Hearing:
    """`encoder` loads the run's pretrained one, if it has one. Only a new word needs it."""

    def __init__(
        self,
        facts: ObjectFacts,
        phrases: Sequence[str],
        splitter: Splitter,
        encoder: Callable[[], Encoder] | None,
    ) -> None:
        self._facts, self._splitter, self._encoder = facts, splitter, encoder
        every = [*facts.words, *facts.foreign_words]
        self.vocabulary, self.cut = Vocabulary(every), Cutter(phrases, every)
        # Without an encoder, a word that only ever meant "refuse" is as good as unknown.
        self._known = set(every if encoder else facts.words)
        self._readings = lru_cache(10_000)(lambda word: self._thesaurus.readings(word))

    def clauses(self, sentence: str, *, guess: bool = False) -> list[Clause]:
        """A clause for each step. With `guess` nothing is refused."""
        typed = self.cut(sentence[:MAX_CHARACTERS])
        if not guess:
            self._require_words(sentence, typed)
        words = list(typed)
        for place, word in enumerate(typed if self._encoder else ()):
            if word not in self._known:
                words[place] = self._read_as(words, place)
        tokens = self.vocabulary.encode([tuple(words) or (UNKNOWN,)]).long()
        return [
            Clause(" ".join(typed[places[0] : places[-1] + 1]), tokens[:, places])
            for places in self._splitter.split(tokens[0])
        ]

    def _read_as(self, words: Sequence[str], place: int) -> str:
        """The known word for a new one: "pik" is "pick" before "up", and "pink" before "cube"."""
        readings = self._readings(words[place])
        if not readings:
            return UNKNOWN
        tokens = self.vocabulary.encode(
            [(*words[:place], own, *words[place + 1 :]) for own in readings]
        )
        fits = self._splitter.familiarity(tokens.long())
        return list(readings)[int((torch.tensor([*readings.values()]) + NEIGHBOUR * fits).argmax())]

    def _require_words(self, sentence: str, words: Sequence[str]) -> None:
        if len(sentence) > MAX_CHARACTERS:
            raise Refusal(f"The sentence is over my limit of {MAX_CHARACTERS:,} characters.")
        if not words:
            raise Refusal("The sentence has no words.")
        unknown = [word for word in dict.fromkeys(words) if word not in self._known]
        if self._encoder:
            # A new word is passed over only if training showed which ones must not be, as "not".
            unknown = [
                w for w in unknown if not self._facts.foreign_words and not self._readings(w)
            ]
        if unknown:
            named = (self._with_a_hint(word) for word in unknown[:5])
            raise Refusal(f"I don't know the word {', nor '.join(named)}.")

    def _with_a_hint(self, word: str) -> str:
        slips = {} if word in self._facts.foreign_words else slips_for(word, self._facts.words)
        like = next(iter(slips), None)
        return f'"{word}" (did you mean "{like}"?)' if like else f'"{word}"'

    @cached_property
    def _thesaurus(self) -> Thesaurus:
        if self._encoder is None:
            raise ValueError("this run has no pretrained encoder")
        return Thesaurus(self._encoder(), sorted(self._known))
