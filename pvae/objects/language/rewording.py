"""More training sentences, from a corpus's own and the rules in `english.toml`."""

import random
import re
import tomllib
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from dataset.tasks.lexicon import normalise
from pvae.objects.language.sentences import UNKNOWN, Example, Kind, Words

RULES = tomllib.loads(Path(__file__).with_name("english.toml").read_text(encoding="utf-8"))
SURVEYED = 4000  # sentences, from which it is told what a corpus says
SWAPPED = 0.45  # of the phrases that have a swap
PRONOUNS = ("it", "it", "it", "that", "the same one")


@cache
def spelt_out(rule: str) -> list[str]:
    """Every text that the choices of a rule allow. One that is listed twice comes twice."""
    options = [part.split("|") for part in re.split(r"[()]", rule)]
    return [" ".join("".join(chosen).split()) for chosen in product(*options)]


def _all(rules: Iterable[str]) -> list[str]:
    return [text for rule in rules for text in spelt_out(rule)]


def _either(phrases: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(set(phrases), key=lambda p: (-len(p), p)))) or "(?!)"


def _noun_phrase() -> str:
    """The pattern of a few words, none of which the commands themselves are made of."""
    rules = [rule for group in RULES["commands"] for rule in group["said"]] + RULES["paces"]
    taken = {word for text in _all(rules) for word in text.split()} | {"and", "a", "without"}
    word = rf"(?!(?:{_either(taken)})\b)\w+"
    return rf"(?:the )?{word}(?: {word}){{0,4}}"


NOUN_PHRASE = _noun_phrase()
ASIDE = _either(_all([*RULES["before"], *RULES["after"], *RULES["paces"]]))
BEFORE, AFTER = re.compile(rf"^(?:(?:{ASIDE}) )+"), re.compile(rf"(?: (?:{ASIDE}))+$")
NOUN_PHRASES = re.compile(rf"\bthe {NOUN_PHRASE}")
SAID = [
    (number, re.compile(text.format(a=f"(?P<a>{NOUN_PHRASE})", b=f"(?P<b>{NOUN_PHRASE})")))
    for number, group in enumerate(RULES["commands"])
    for text in _all(group["said"])
]


class Command(NamedTuple):
    """A sentence that one of the groups of commands matches."""

    group: int
    noun_phrases: dict[str, str]
    before: str
    after: str


class Rewording:
    """The rules that apply to a corpus. It makes no sentence in a `reserved` phrasing."""

    def __init__(self, sentences: Sequence[Words], reserved: Collection[str], seed: int) -> None:
        self._chance, self._command = random.Random(seed), cache(_command)
        texts = sorted({" ".join(words) for words in sentences})
        corpus = f" {' . '.join(texts)} "
        self._uses = cache(lambda phrase: f" {phrase} " in corpus)
        surveyed = self._chance.sample(texts, min(SURVEYED, len(texts)))
        matches = [match for text in surveyed if (match := _command(text))]
        self.applies = bool(matches)
        self._noun_phrases = sorted({parts["a"] for _, parts, _, _ in matches})
        self._barred = tuple(f"{_skeleton(phrasing)} " for phrasing in reserved)
        # The corpus's own phrasings mean what the corpus makes them mean.
        taken = {_skeleton(NOUN_PHRASES.sub("{}", _split(text)[1])) for text in surveyed}
        present = {number for number, *_ in matches}
        self._also = [self._allowed(group["also"], taken) for group in RULES["commands"]]
        lacking = [g["also"][0] for n, g in enumerate(RULES["commands"]) if n not in present]
        # What is put wholly in the corpus's own words may be a skill that it has after all.
        foreign = [[t for t in own if self._is_foreign(t)] for own in self._allowed(lacking, taken)]
        self._no_skill = [*self._allowed(RULES["no_skill"], taken), *filter(None, foreign)]
        self._swaps = {phrase: spelt_out(rule) for phrase, rule in RULES["swaps"].items()}
        self._colours, self._foreign_colours = self._sort_out(RULES["colours"])
        self._foreign_colours += [UNKNOWN] * 3
        self._nouns, self._foreign_nouns = self._sort_out(RULES["nouns"])
        # Colours are matched so that "light blue" is passed over whole, and its "blue" not swapped.
        self._swappable = re.compile(rf"\b(?:{_either([*self._swaps, *self._colours])})\b")
        self._colour = re.compile(rf"\b(?:{_either(self._colours)})\b")
        self._noun = re.compile(rf"\b(?:{_either(self._nouns)})\b")
        nouns = _either([*self._nouns, "block"])
        self._coloured = re.compile(
            rf"(?<=the )(?P<colour>{_either(self._colours)}) (?P<noun>{nouns})\b(?! block)"
        )
        self._bare_colours = not self._uses("the")

    @property
    def joins(self) -> list[Words]:
        """Words that may stand between two commands."""
        return [tuple(text.split()) for text in _all(RULES["joins"])] if self.applies else []

    def reworded(self, sentences: Sequence[Words]) -> Example:
        """Another way to say one of a step's sentences."""
        texts = [" ".join(words) for words in self._chance.sample(sentences, len(sentences))]
        text, kind = texts[0], Kind.COMMAND
        command = next(filter(None, map(self._command, texts)), None)
        if command and self._also[command[0]] and self._chance.random() < 0.65:
            number, parts, before, after = command
            template = self._pick(self._also[number])
            if self._chance.random() < 0.06:
                parts, kind = parts | {"a": self._chance.choice(PRONOUNS)}, Kind.SAME_OBJECT
            if after and self._chance.random() < 0.2:  # as in "slowly push red"
                before, after = f"{before}{after.strip()} ", ""
            text = before + template.format(**parts) + after
        return Example(self._roughened(self._swapped(text)), kind)

    def not_to_act_on(self, words: Words) -> Example:
        """A sentence to refuse, made from one to carry out if it suits."""
        chance, draw = self._chance, self._chance.random()
        text = " ".join(words)
        if draw < 0.25:
            text, kind = f"{self._any('negations')} {_split(text)[1]}", Kind.NEGATED
        elif draw < 0.35 and (
            places := list(re.finditer(rf"\bthe\b|{self._colour.pattern}", text))
        ):
            at = chance.choice(places).start()
            text, kind = f"{text[:at]}{self._any('exceptions')} {text[at:]}", Kind.NEGATED
        elif draw < 0.55 and (foreign := self._made_foreign(text)):
            text, kind = foreign, Kind.FOREIGN_THING
        else:
            a, b = chance.choices(self._noun_phrases, k=2)
            text, kind = self._pick(self._no_skill).format(a=a, b=b), Kind.NO_SKILL
        return Example(self._roughened(self._swapped(text)), kind)

    def _allowed(self, rules: Sequence[str], taken: Collection[str]) -> list[list[str]]:
        """The templates of each rule that are neither reserved nor the corpus's own."""

        def allowed(template: str) -> bool:
            own = _skeleton(template)
            return own not in taken and not f"{own} ".startswith(self._barred)

        kept = ([*filter(allowed, spelt_out(rule))] for rule in rules)
        return [templates for templates in kept if templates]

    def _is_foreign(self, template: str) -> bool:
        return not all(self._uses(word) for word in template.split() if word.isalpha())

    def _sort_out(self, rules: Sequence[str]) -> tuple[list[str], list[str]]:
        """The words that the corpus uses, which are given swaps, and those for what it lacks."""
        own: list[str] = []
        foreign: list[str] = []
        for words in map(spelt_out, rules):
            used = [word for word in words if self._uses(word)]
            own += used
            foreign += [] if used else words
            # "Navy blue" is no word for blue where navy may be a colour of its own.
            unused = [w for w in words if w not in used and not {*w.split()} & {*used[1:]}]
            if used and unused:
                self._swaps[used[0]] = unused
        return own, foreign

    def _made_foreign(self, text: str) -> str | None:
        pattern, foreign = self._chance.choice(
            [(self._colour, self._foreign_colours), (self._noun, self._foreign_nouns)]
        )
        places = list(pattern.finditer(text))
        if not places or not foreign:
            return None
        place = self._chance.choice(places)
        return text[: place.start()] + self._chance.choice(foreign) + text[place.end() :]

    def _swapped(self, text: str) -> str:
        chance = self._chance
        if self._bare_colours and chance.random() < 0.7:
            template = chance.choice(spelt_out(RULES["bare_colour"]))
            text = self._colour.sub(lambda found: template.format(colour=found[0]), text, count=1)

        if chance.random() < 0.12:
            template = chance.choice(spelt_out(RULES["coloured"]))
            text = self._coloured.sub(lambda found: template.format(**found.groupdict()), text)

        def swap(found: re.Match[str]) -> str:
            phrase = found[0]
            if phrase in self._swaps and chance.random() < SWAPPED:
                return chance.choice(self._swaps[phrase])
            return phrase

        return self._swappable.sub(swap, text)

    def _roughened(self, text: str) -> Words:
        """With the asides, the missing articles and the stray words of a typed sentence."""
        chance = self._chance
        if chance.random() < 0.25:
            text = f"{self._any('before')} {text}"
        if chance.random() < 0.15:
            text = f"{text} {self._any('after')}"
        dropped = chance.choice([0, 0, 0.5, 1])
        words = [word for word in text.split() if word != "the" or chance.random() >= dropped]
        if chance.random() < 0.15:
            at = chance.randint(0, len(words))
            if not self._noun.match(" ".join(words[at:])):  # there it would be a colour
                words.insert(at, UNKNOWN)
        return tuple(words) or (UNKNOWN,)

    def _any(self, name: str) -> str:
        return self._pick([spelt_out(rule) for rule in RULES[name]])

    def _pick(self, rules: Sequence[Sequence[str]]) -> str:
        """A rule with many texts is drawn more often than one with few, but not in proportion."""
        (texts,) = self._chance.choices(rules, [len(texts) ** 0.25 for texts in rules])
        return self._chance.choice(texts)


def in_known_words(text: str, known: Collection[str]) -> str:
    """A text with each other word for a colour or a thing put as one that is `known`."""
    plain: dict[str, str] = {}
    for words in map(spelt_out, [*RULES["colours"], *RULES["nouns"]]):
        if own := next((word for word in words if word in known), None):
            plain |= {word: own for word in words if word not in known}
    return re.sub(rf"\b(?:{_either(plain)})\b", lambda found: plain[found[0]], normalise(text))


def _split(text: str) -> tuple[str, str, str]:
    """The asides before a command, the command, and those after it."""
    rest = BEFORE.sub("", text)
    core = AFTER.sub("", rest)
    return text.removesuffix(rest), core, rest.removeprefix(core)


def _command(text: str) -> Command | None:
    before, core, after = _split(text)
    for group, pattern in SAID:
        if found := pattern.fullmatch(core):
            return Command(group, found.groupdict(), before, after)
    return None


def _skeleton(template: str) -> str:
    """A phrasing with each of its slots left blank, and without articles, which may be dropped."""
    return normalise(re.sub(r"\{\w*\}", "0", re.sub(r"\bthe\b", "", template)))
