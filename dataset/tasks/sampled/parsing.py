"""Reading an open table's sentences: every way in which its templates can have made one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from string import Formatter
from typing import Any

from dataset.tasks.layout import SIDES
from dataset.tasks.lexicon import Lexicon, normalise
from dataset.tasks.sampled.references import POSITIONS, SIZES, Reference, View
from dataset.tasks.sampled.scenario import Forms, OpenScenario
from dataset.tasks.task import Step, Task

MAX_PHRASES = 200  # of a sentence


@dataclass(frozen=True)
class Order:
    """One step as a sentence puts it."""

    skill: str
    references: tuple[Reference, ...]
    variant: str | None = None
    speed: str | None = None
    reserved: bool = False  # whether its phrasing is one that only tests use

    def resolve(self, view: View) -> Step | None:
        numbers = tuple(n for r in self.references if (n := view.resolve(r)) is not None)
        if len(set(numbers)) < len(self.references):
            return None
        return Step(self.skill, numbers, self.speed, self.variant)


Reading = tuple[Order, ...]
Rule = tuple[str, str, Callable[..., Any]]  # a symbol, a template, and what makes its meaning
# The symbol that fills each slot, where that is not the slot's own name.
FILLERS = {"object": "phrase", "other": "phrase", "first": "paced", "rest": "task"}


@dataclass
class _Node:
    """A place in the templates of one symbol, which share their beginnings."""

    words: dict[str, "_Node"] = field(default_factory=dict)
    slots: dict[str, "_Node"] = field(default_factory=dict)
    makers: list[Callable[..., Any]] = field(default_factory=list)


class Parser:
    def __init__(self, scenario: OpenScenario) -> None:
        rules = list(_rules(scenario))
        literals = (part[0] for _, template, _ in rules for part in Formatter().parse(template))
        self.lexicon = Lexicon(word for text in literals for word in normalise(text).split())
        texts = scenario.model_dump_json(include={"colours", "grammar", "skills"})
        nouns = (word for shape in scenario.shapes.values() for word in _all(shape.words))
        self.characters = "".join(sorted({*texts, *"".join(nouns), " "}))
        self._meanings = lru_cache(256)(self._parse)
        self._by_keys = {
            normalise(f"{colour} {shape}"): Reference(frozenset([colour]), frozenset([shape]))
            for colour in scenario.colours
            for shape in scenario.shapes
        }
        self._roots: dict[str, _Node] = defaultdict(_Node)
        for symbol, template, maker in rules:
            node = self._roots[symbol]
            for literal, slot, _, _ in Formatter().parse(template):
                for word in self.lexicon.cut(literal):
                    node = node.words.setdefault(word, _Node())
                if slot:
                    node = node.slots.setdefault(slot, _Node())
            node.makers.append(maker)

    def readings(self, sentence: str) -> set[Reading]:
        """What a sentence can mean, whatever is on the table."""
        return self._meanings("sentence", sentence)

    def thing(self, text: str) -> Reference | None:
        """The colours and shapes of an object as in "red cube", in words or in the keys."""
        by_keys = self._by_keys.get(normalise(text))
        return by_keys or next(iter(self._meanings("thing", text)), None)

    def _parse(self, goal: str, text: str) -> set[Any]:
        words = self.lexicon.cut(text)
        known: dict[tuple[str, int], list[tuple[int, Any]]] = {}

        def read(symbol: str, at: int) -> list[tuple[int, Any]]:
            if (symbol, at) not in known:
                found: list[tuple[int, Any]] = []
                known[symbol, at] = []  # so that a template which begins with itself ends
                follow(self._roots[symbol], at, {}, found)
                known[symbol, at] = list(dict.fromkeys(found))
            return known[symbol, at]

        def follow(node: _Node, at: int, filled: dict[str, Any], found: list[Any]) -> None:
            for maker in node.makers:
                if (meaning := maker(**filled)) is not _NOTHING:
                    found.append((at, meaning))
            if at < len(words):
                if words[at] in node.words:
                    follow(node.words[words[at]], at + 1, filled, found)
                for slot, after in node.slots.items():
                    for end, meaning in read(FILLERS.get(slot, slot), at):
                        follow(after, end, filled | {slot: meaning}, found)

        if len(words) > MAX_PHRASES:
            return set()
        return {meaning for end, meaning in read(goal, 0) if end == len(words)}

    def tasks(self, sentence: str, views: Sequence[View]) -> dict[Task, bool]:
        """What it can ask for, given the table as each step begins, and whether it is reserved."""
        found = {}
        for reading in self.readings(sentence):
            if len(reading) == len(views):
                steps = tuple(filter(None, map(Order.resolve, reading, views)))
                if len(steps) == len(reading):
                    found[steps] = any(order.reserved for order in reading)
        return found


def senses(words_by_key: Mapping[str, Forms]) -> dict[str, frozenset[str]]:
    """The colours or shapes that each normalised word stands for. Words may be shared."""
    found = defaultdict(set)
    for key, forms in words_by_key.items():
        for word in _all(forms):
            found[normalise(word)].add(key)
    return {word: frozenset(keys) for word, keys in found.items()}


_NOTHING = object()  # what a template makes of parts that don't belong together


def _rules(scenario: OpenScenario) -> Iterator[Rule]:
    yield from _noun_rules(scenario)
    grammar = scenario.grammar
    for name, skill in scenario.skills.items():
        for variant, words in skill.variants.items():
            yield from (("variant", _literal(word), _giving((name, variant))) for word in words)
        for phrasing in (*skill.phrasings, *skill.reserved):
            yield "step", phrasing, partial(_order, name, phrasing in skill.reserved)
    yield "paced", "{step}", lambda step: step
    paced = {name for name, skill in scenario.skills.items() if skill.paced}
    for speed in ("slow", "fast"):
        for template in getattr(grammar, speed):
            yield "paced", template, partial(_at_speed, speed, paced)
    yield "task", "{first}", lambda first: (first,)
    yield from (("task", t, lambda first, rest: (first, *rest)) for t in grammar.then)
    yield from (("sentence", t, lambda task: task) for t in ("{task}", *grammar.sentences))


def _noun_rules(scenario: OpenScenario) -> Iterator[Rule]:
    grammar = scenario.grammar
    for word, colours in senses({k: paint.words for k, paint in scenario.colours.items()}).items():
        yield "colour", _literal(word), _giving(colours)
    for word, shapes in senses({k: shape.words for k, shape in scenario.shapes.items()}).items():
        yield "noun", _literal(word), _giving(shapes)
    yield from (("noun", _literal(word), _giving(None)) for word in _all(grammar.things))
    yield "thing", "{noun}", lambda noun: Reference(shapes=noun)
    for template in _all(grammar.coloured):
        yield "thing", template, lambda colour, noun: Reference(colour, noun)
    for template in _all(grammar.plain):
        yield "anchor", template, lambda thing: thing
        yield "phrase", template, lambda thing: thing
    for qualifier in (*POSITIONS, *SIZES, *SIDES):
        for template in _all(getattr(grammar, qualifier)):
            yield "phrase", template, partial(_qualified, qualifier)


def _order(skill: str, reserved: bool, **parts: Any) -> Any:
    owner, variant = parts.get("variant", (skill, None))
    references = tuple(parts[role] for role in ("object", "other") if role in parts)
    return Order(skill, references, variant, reserved=reserved) if owner == skill else _NOTHING


def _at_speed(speed: str, paced: set[str], step: Order) -> Any:
    return replace(step, speed=speed) if step.skill in paced else _NOTHING


def _qualified(qualifier: str, thing: Reference, anchor: Reference | None = None) -> Reference:
    return Reference(thing.colours, thing.shapes, qualifier, anchor)


def _giving(meaning: Any) -> Callable[[], Any]:
    return lambda: meaning


def _literal(word: str) -> str:
    return word.replace("{", "{{").replace("}", "}}")


def _all(forms: Forms) -> Iterable[str]:
    return dict.fromkeys(word for words in forms.values() for word in words)
