"""Putting an open table's tasks into sentences."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import TypeVar

from dataset.plumbing.errors import NicoError
from dataset.tasks.layout import Body
from dataset.tasks.lexicon import normalise
from dataset.tasks.sampled.parsing import senses
from dataset.tasks.sampled.references import Kinds, Reference, View, references_to
from dataset.tasks.sampled.scenario import ANY, Forms, OpenScenario, Paint
from dataset.tasks.sections import choices
from dataset.tasks.task import Step

Item = TypeVar("Item")
# How often each kind of reference is drawn, among those that an object allows.
WEIGHTS = {"both": 3, "plain": 3, "position": 2, "size": 2, "relation": 1.5}
Options = dict[str, list[Reference]]  # by kind


class Speaker:
    def __init__(self, scenario: OpenScenario) -> None:
        self._scenario, self._grammar = scenario, scenario.grammar
        self.colours = _by_sense({key: paint.words for key, paint in scenario.colours.items()})
        self._nouns = _by_sense({key: shape.words for key, shape in scenario.shapes.items()})
        self._nouns[None] = self._grammar.things
        self._taken_for = {
            colours: _taken_for(forms, scenario.colours) for colours, forms in self.colours.items()
        }
        self._check_agreement()

    def options(self, view: View, number: int) -> Options:
        """Every reference that singles an object out."""
        heads, found = [self._heads(thing.body) for thing in view.layout], defaultdict(list)
        for kind, reference in references_to(view, number, heads, self._scenario.references):
            if (loose := self._loosened(reference)) == reference or view.resolve(loose) == number:
                found[kind].append(reference)
        return found

    def step(
        self, step: Step, options: Sequence[Options], chance: random.Random, reserved: bool = False
    ) -> str:
        """A clause for a step, given the options for each role. Only `fast` may go unsaid."""
        phrases = []
        for own in options:
            (kind,) = chance.choices(list(own), [WEIGHTS[kind] for kind in own])
            phrases.append(self._phrase(chance.choice(own[kind]), chance))
        clause = self._clause(step, phrases, chance, reserved)
        if step.speed == "slow" or (step.speed == "fast" and chance.random() < 0.3):
            return self._paced(clause, step.speed, chance)
        return clause

    def plainly(self, step: Step, references: Sequence[Reference], chance: random.Random) -> str:
        """A sentence with these references, which names the step's speed if it has one."""
        clause = self._clause(step, [self._phrase(own, chance) for own in references], chance)
        paced = self._paced(clause, step.speed, chance) if step.speed else clause
        return self._grammar.sentences[0].format(task=paced)

    def sentence(self, clauses: Sequence[str], chance: random.Random) -> str:
        task = clauses[-1]
        for clause in clauses[-2::-1]:
            task = chance.choice(self._grammar.then).format(first=clause, rest=task)
        return _favouring_the_first(self._grammar.sentences, chance).format(task=task)

    def examples(self, name: str) -> Iterator[tuple[str, str]]:
        """Each phrasing of a skill, with a clause in it for each word of each variant."""
        skill, thing = self._scenario.skills[name], self._phrase(Reference(), random.Random(0))
        words = [word for own in skill.variants.values() for word in own] or [""]
        for phrasing, word in product((*skill.phrasings, *skill.reserved), words):
            yield phrasing, phrasing.format(object=thing, other=thing, variant=word)

    def _clause(
        self, step: Step, phrases: Sequence[str], chance: random.Random, reserved: bool = False
    ) -> str:
        skill = self._scenario.skills[step.skill]
        parts = dict(zip(map(str, skill.roles), phrases, strict=True))
        if step.variant:
            parts["variant"] = chance.choice(skill.variants[step.variant])
        phrasings = skill.reserved if reserved and skill.reserved else skill.phrasings
        return chance.choice(phrasings).format(**parts)

    def _paced(self, clause: str, speed: str, chance: random.Random) -> str:
        return chance.choice(getattr(self._grammar, speed)).format(step=clause)

    def _loosened(self, reference: Reference) -> Reference:
        """A reference as someone hears it who counts light blue as blue."""
        anchor = self._loosened(reference.anchor) if reference.anchor else None
        colours = self._taken_for.get(reference.colours)
        return Reference(colours, reference.shapes, reference.qualifier, anchor)

    def _heads(self, body: Body) -> list[Reference]:
        """The references by colour and shape alone that are true of a body."""
        kinds = self._scenario.references
        colours = [c for c in self.colours if c and body.colour in c and "colour" in kinds]
        shapes = [s for s in self._nouns if s and body.shape in s and "shape" in kinds]
        return [Reference(c, s) for c in (None, *colours) for s in (None, *shapes)]

    def _phrase(self, reference: Reference, chance: random.Random) -> str:
        nouns = self._nouns[reference.shapes]
        gender, thing = _favouring_the_first([(g, w) for g in nouns for w in nouns[g]], chance)

        def agreeing(forms: Forms) -> Sequence[str]:
            return forms.get(gender) or forms[ANY]

        if reference.colours:
            colour = _favouring_the_first(agreeing(self.colours[reference.colours]), chance)
            template = chance.choice(agreeing(self._grammar.coloured))
            thing = template.format(colour=colour, noun=thing)
        template = chance.choice(agreeing(getattr(self._grammar, reference.qualifier or "plain")))
        anchor = self._phrase(reference.anchor, chance) if reference.anchor else None
        return template.format(thing=thing, anchor=anchor)

    def _check_agreement(self) -> None:
        genders = {gender for forms in self._nouns.values() for gender in forms}
        named = {f"colours.{choices(sorted(c or ()))}.words": f for c, f in self.colours.items()}
        for key, forms in self._grammar:
            if key != "things" and isinstance(forms, dict):
                named[f"grammar.{key}"] = forms
        for key, forms in named.items():
            if ANY not in forms and (missing := sorted(genders - forms.keys())):
                raise NicoError(
                    f"{key}: nouns have the class {choices(missing)}, and this lacks it"
                )


def _by_sense(words_by_key: dict[str, Forms]) -> dict[Kinds, Forms]:
    """Words grouped by the colours or shapes that they stand for."""
    meant = senses(words_by_key)
    grouped: dict[Kinds, Forms] = {}
    for key, forms in words_by_key.items():
        for gender, words in forms.items():
            for word in words:
                if not normalise(word):
                    raise NicoError(f"{key}: the word {word!r} has no letters")
                own = grouped.setdefault(meant[normalise(word)], {})
                own[gender] = tuple(dict.fromkeys([*own.get(gender, ()), word]))
    return grouped


def _taken_for(forms: Forms, paints: Mapping[str, Paint]) -> frozenset[str]:
    """The colours that have one of these words, alone or within a longer name."""

    def spaced(forms: Forms) -> list[str]:
        return [f" {normalise(word)} " for words in forms.values() for word in words]

    return frozenset(
        key
        for key, paint in paints.items()
        if any(word in name for word, name in product(spaced(forms), spaced(paint.words)))
    )


def _favouring_the_first(items: Sequence[Item], chance: random.Random) -> Item:
    """The usual word half of the time, and else one of the others."""
    return items[0] if chance.random() < 0.5 else chance.choice(items[1:] or items)
