"""A scenario's sentences: every wording of a meaning, and the meaning of a typed sentence."""

from collections.abc import Mapping
from itertools import product
from math import prod
from string import Formatter
from typing import NamedTuple

from dataset.errors import NicoError
from dataset.lexicon import Lexicon, normalise
from dataset.scenario import SLOTS, Scenario, choices

FILLERS = ("the", "a", "an", "please", "cube", "block", "cylinder", "prism", "object", "one")
MAX_WORDINGS = 4096
MAX_SENTENCES = 500_000


class Meaning(NamedTuple):
    verb: str
    object: str
    speed: str

    def __str__(self) -> str:
        return " ".join(self)


class Language:
    """The words and templates of a scenario."""

    def __init__(self, scenario: Scenario) -> None:
        self._templates = scenario.templates
        self._words = {slot: scenario.words(slot) for slot in SLOTS}
        self._check_size()
        self.senses: dict[str, tuple[str, str]] = {}  # normalised phrase: its slot and concept
        for slot, concepts in self._words.items():
            for concept, words in concepts.items():
                for word in words:
                    self._learn(word, slot, concept)
        literals = (part[0] for template in self._templates for part in Formatter().parse(template))
        frame = [word for literal in literals for word in normalise(literal).split()]
        self.lexicon = Lexicon([*self.senses, *frame])
        self._typed = Lexicon([*self.lexicon.phrases, *FILLERS])

    def meanings(self) -> list[Meaning]:
        return [Meaning(*concepts) for concepts in product(*self._words.values())]

    def wordings(self, meaning: Meaning) -> list[str]:
        """Every sentence that has this meaning."""
        options = [self._words[slot][concept] for slot, concept in zip(SLOTS, meaning, strict=True)]
        sentences = (
            template.format(**dict(zip(SLOTS, words, strict=True)))
            for template in self._templates
            for words in product(*options)
        )
        return list(dict.fromkeys(sentences))

    def concepts(self, sentence: str) -> Mapping[str, str]:
        """What a sentence names in each slot that it fills once."""
        named = self._named(self.lexicon.cut(sentence))
        return {slot: self.senses[found[0]][1] for slot, found in named.items() if len(found) == 1}

    def understand(self, typed: str) -> tuple[Meaning, str]:
        """The meaning of a sentence as people type it, and the nearest wording of the scenario."""
        phrases = self._typed.cut(typed)
        for phrase in phrases:
            if phrase not in self._typed.phrases:
                known = "".join(f"\n  {slot}s: {self._listing(slot)}" for slot in SLOTS)
                raise NicoError(f"unknown word {phrase!r}. The words are:{known}")
        named = self._named(phrases)
        for slot, found in named.items():
            if len({self.senses[phrase] for phrase in found}) != 1:
                raise NicoError(
                    f"the sentence needs one {slot}, and has {choices(found) or 'none'}. "
                    f"Choose from: {self._listing(slot)}."
                )
        meaning = Meaning(*(self.senses[named[slot][0]][1] for slot in SLOTS))

        def nearness(wording: str) -> tuple[int, bool]:
            own = self.lexicon.cut(wording)
            in_order = [p for p in own if p in self.senses] == [
                p for p in phrases if p in self.senses
            ]
            return 2 * sum(
                p in self.senses for p in set(own) & set(phrases)
            ) + in_order, own == phrases

        return meaning, max(self.wordings(meaning), key=nearness)

    def check(self) -> None:
        """Refuse a language in which a sentence can be read another way."""
        for meaning in self.meanings():
            for wording in self.wordings(meaning):
                if self.concepts(wording) != meaning._asdict():
                    raise NicoError(
                        f"templates: {wording!r} should mean '{meaning}', but it reads as "
                        f"{' | '.join(self.lexicon.cut(wording))}; change one of those words"
                    )

    def _check_size(self) -> None:
        counts = [[len(words) for words in concepts.values()] for concepts in self._words.values()]
        most, total = (len(self._templates) * prod(map(of, counts)) for of in (max, sum))
        if most > MAX_WORDINGS or total > MAX_SENTENCES:
            raise NicoError(
                f"the words and templates give up to {most:,} wordings an episode and {total:,} in "
                f"all; the limits are {MAX_WORDINGS:,} and {MAX_SENTENCES:,}"
            )

    def _learn(self, word: str, slot: str, concept: str) -> None:
        if not normalise(word):
            raise NicoError(f"{slot}s.{concept}: the word {word!r} has no letters")
        other_slot, other = self.senses.setdefault(normalise(word), (slot, concept))
        if (other_slot, other) != (slot, concept):
            raise NicoError(
                f"{other_slot}s.{other} and {slot}s.{concept} both have the word {word!r}; "
                "a word may mean one thing only"
            )

    def _named(self, phrases: tuple[str, ...]) -> dict[str, list[str]]:
        known = [phrase for phrase in phrases if phrase in self.senses]
        return {slot: [p for p in known if self.senses[p][0] == slot] for slot in SLOTS}

    def _listing(self, slot: str) -> str:
        return choices(word for words in self._words[slot].values() for word in words)
