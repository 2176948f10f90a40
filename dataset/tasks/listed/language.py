"""A scenario's sentences: every wording of a meaning, and the meaning of a typed sentence."""

from collections.abc import Mapping
from itertools import product
from math import prod
from operator import eq
from string import Formatter
from typing import NamedTuple

from dataset.plumbing.errors import NicoError
from dataset.tasks.lexicon import Lexicon, normalise
from dataset.tasks.listed.scenario import SLOTS, ListedScenario
from dataset.tasks.sections import choices

FILLERS = ("the", "a", "an", "please", "object", "one")
SHAPE_NOUNS = {"cube": "cube", "block": "cube", "cylinder": "cylinder", "prism": "prism"}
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

    def __init__(self, scenario: ListedScenario) -> None:
        self._templates = scenario.templates
        self._words = {slot: scenario.words(slot) for slot in SLOTS}
        self._check_size()
        self._cut_wordings: dict[Meaning, set[tuple[str, ...]]] = {}
        self.senses: dict[str, tuple[str, str]] = {}  # normalised phrase: its slot and concept
        for slot, concepts in self._words.items():
            for concept, words in concepts.items():
                for word in words:
                    self._learn(word, slot, concept)
        literals = (part[0] for template in self._templates for part in Formatter().parse(template))
        frame = [word for literal in literals for word in normalise(literal).split()]
        self.lexicon = Lexicon([*self.senses, *frame])
        self._typed = Lexicon([*self.lexicon.phrases, *FILLERS, *SHAPE_NOUNS])
        self._shapes = {
            name: "mesh" if thing.mesh else thing.shape for name, thing in scenario.objects.items()
        }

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

    def meaning_of(self, sentence: str) -> Meaning | None:
        """What a sentence means, if it is one of the scenario's wordings."""
        concepts = self.concepts(sentence)
        if len(concepts) < len(SLOTS):
            return None
        meaning = Meaning(**concepts)
        if meaning not in self._cut_wordings:
            self._cut_wordings[meaning] = set(map(self.lexicon.cut, self.wordings(meaning)))
        return meaning if self.lexicon.cut(sentence) in self._cut_wordings[meaning] else None

    def changed(self, sentence: str, slot: str, concept: str) -> str:
        """The wording nearest to one of the scenario's that has another concept in one slot."""
        phrases = self.lexicon.cut(sentence)
        wordings = self.wordings(Meaning(**{**self.concepts(sentence), slot: concept}))
        return max(wordings, key=lambda own: sum(map(eq, self.lexicon.cut(own), phrases)))

    def understand(self, typed: str) -> tuple[Meaning, str]:
        """The meaning of a sentence as people type it, and the nearest wording of the scenario.

        The wording has all that was typed, except for fillers and the object's true shape.
        """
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

        wordings = {wording: self._typed.cut(wording) for wording in self.wordings(meaning)}
        self._check_shape(meaning.object, set(phrases).difference(*wordings.values()))
        asides = self._asides(phrases, meaning.object)
        faithful = [
            wording
            for wording, own in wordings.items()
            if asides <= self._asides(own, meaning.object)
        ]
        if not faithful:
            words = " … ".join(" ".join(words) for _, words, _ in sorted(asides))
            raise NicoError(
                f"no template has {words!r} in that place, and leaving it out may change the "
                f"meaning. The templates are: {'; '.join(self._templates)}"
            )

        def nearness(wording: str) -> tuple[int, bool]:
            own = wordings[wording]
            said, worded = ([p for p in some if p in self.senses] for some in (phrases, own))
            return 2 * len(set(said) & set(worded)) + (said == worded), own == phrases

        return meaning, max(faithful, key=nearness)

    def check(self) -> None:
        """Refuse a language in which a sentence can be read another way."""
        for meaning in self.meanings():
            for wording in self.wordings(meaning):
                if self.concepts(wording) != meaning._asdict():
                    raise NicoError(
                        f"templates: {wording!r} should mean '{meaning}', but it reads as "
                        f"{' | '.join(self.lexicon.cut(wording))}; change one of those words"
                    )

    def _check_shape(self, name: str, added: set[str]) -> None:
        """Refuse a noun, added to the scenario's own words, that is not the object's shape."""
        for noun in sorted(added & SHAPE_NOUNS.keys() - self.senses.keys()):
            if SHAPE_NOUNS[noun] != self._shapes[name]:
                raise NicoError(
                    f"{name} is a {self._shapes[name]}, and the sentence says {noun!r}."
                )

    def _asides(self, phrases: tuple[str, ...], name: str) -> set[tuple[str, tuple[str, ...], str]]:
        """Each run of words that fills no slot, with the slots before and after it.

        Such a run is known to be harmless only whole and in its place: "do not hesitate to push"
        says nothing of "do not push".
        """
        true_nouns = [noun for noun, shape in SHAPE_NOUNS.items() if shape == self._shapes[name]]
        slots, runs = [""], [list[str]()]
        for phrase in phrases:
            if phrase in self.senses:
                slots.append(self.senses[phrase][0])
                runs.append([])
            elif phrase not in (*FILLERS, *true_nouns):
                runs[-1].append(phrase)
        return {
            (before, tuple(run), after)
            for before, run, after in zip(slots, runs, [*slots[1:], ""], strict=True)
            if run
        }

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
