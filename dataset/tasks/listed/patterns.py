"""Patterns, the combinations of action and arrangement, and their four folds."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import permutations, product
from math import perm
from typing import NamedTuple

from dataset.plumbing.errors import NicoError
from dataset.tasks.listed.language import Meaning
from dataset.tasks.listed.scenario import ListedScenario
from dataset.tasks.task import FOLDS, Step

SKILLS_OF_VERB = {"push": ["push"], "pull": ["pull"], "slide": ["slide-left", "slide-right"]}
MAX_PATTERNS = 100_000


class Pattern(NamedTuple):
    objects: tuple[str, ...]  # left to right
    target: int
    verb: str
    speed: str

    @property
    def meaning(self) -> Meaning:
        return Meaning(self.verb, self.objects[self.target], self.speed)

    @property
    def action(self) -> tuple[str, int, str]:
        return self.verb, self.target, self.speed

    @property
    def step(self) -> Step:
        return Step(skill_of(self.verb, self.target, len(self.objects)), (self.target,), self.speed)


def skill_of(verb: str, place: int, count: int) -> str:
    """The paper's slide goes outwards: right for the rightmost object, and left for the others."""
    return SKILLS_OF_VERB[verb][-1 if place == count - 1 else 0]


def list_patterns(scenario: ListedScenario) -> list[Pattern]:
    """Every pattern. Its place in this list is its number."""
    actions = list(product(range(scenario.on_table), scenario.verbs, scenario.speeds))
    count = len(actions) * sum(perm(len(group), scenario.on_table) for group in scenario.groups)
    if count > MAX_PATTERNS:
        raise NicoError(
            f"groups: they give {count:,} patterns, and the limit is {MAX_PATTERNS:,}; "
            "use smaller groups."
        )
    arrangements = dict.fromkeys(
        order for group in scenario.groups for order in permutations(group, scenario.on_table)
    )
    return [Pattern(objects, *action) for objects in arrangements for action in actions]


def assign_folds(patterns: Sequence[Pattern]) -> list[int]:
    """The fold in which each pattern is tested. It depends on no seed.

    A description's patterns are spread as evenly as they can be, and every action, description and
    arrangement lies in two folds or more, so that each training set has it.
    """
    by_meaning = defaultdict(list)
    for number, pattern in enumerate(patterns):
        by_meaning[pattern.meaning].append(number)
    order = [number for numbers in by_meaning.values() for number in numbers]
    tie_break = random.Random(0).random
    for _ in range(100):
        folds = [0] * len(patterns)
        seen: list[Counter[Hashable]] = [Counter() for _ in range(FOLDS)]
        for number in order:
            meaning, action, objects = traits = _traits(patterns[number])
            costs = [(s[meaning], s[None], s[action] + s[objects], tie_break()) for s in seen]
            folds[number] = costs.index(min(costs))
            seen[folds[number]].update([*traits, None])
        spread = Counter(trait for counts in seen for trait in counts)
        if min(spread.values()) >= 2 and spread[None] == FOLDS:
            return folds
    raise NicoError(
        "split: no four folds leave every action, description and arrangement in each training "
        "set; add objects, verbs or speeds."
    )


def _traits(pattern: Pattern) -> tuple[Hashable, Hashable, Hashable]:
    return ("meaning", pattern.meaning), ("action", pattern.action), ("objects", pattern.objects)
