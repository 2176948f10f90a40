"""Pairs of sentences that differ in one part, to find out whether a policy heeds that part."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from dataset.tasks.sampled.references import Reference, View
from dataset.tasks.sampled.scenario import OpenScenario
from dataset.tasks.sampled.speaking import Speaker
from dataset.tasks.task import Step

# The field of a reference that each part is.
TRAITS = {"colour": "colours", "shape": "shapes", "qualifier": "qualifier"}
Sense = tuple[Step, Sequence[Reference]]


class _InStep(random.Random):
    """A choice takes one draw, however long its list. So two clauses share their other words."""

    def choice(self, items: Any) -> Any:
        return items[int(self.random() * len(items))]


def parts_of(scenario: OpenScenario) -> list[str]:
    kinds = set(scenario.references)
    present = {
        "colour": "colour" in kinds and len(scenario.colours) > 1,
        "shape": "shape" in kinds and len(scenario.shapes) > 1,
        "qualifier": bool(kinds - {"colour", "shape"}),
        "skill": len(scenario.skills) > 1,
        "speed": True,
    }
    return [part for part, there in present.items() if there]


def contrasts(
    scenario: OpenScenario, speaker: Speaker, part: str, step: Step, view: View, seed: int
) -> Iterator[tuple[str, str]]:
    """A sentence for a step, and one that asks something else on this table by one part alone."""
    chance = random.Random(seed)
    every = [
        [reference for own in speaker.options(view, number).values() for reference in own]
        for number in range(len(view.layout))
    ]
    if not all(every[number] for number in step.objects):
        return
    references = [chance.choice(every[number]) for number in step.objects]
    if part in TRAITS:
        plain, rest = replace(step, speed=None), references[1:]
        rivals = [r for number, own in enumerate(every) if number not in step.objects for r in own]
        pairs: list[tuple[Sense, Sense]] = [
            ((plain, [own, *rest]), (plain, [rival, *rest]))
            for own in every[step.objects[0]]
            for rival in rivals
            if _differ_in(TRAITS[part], own, rival)
        ]
    else:
        said = step if part == "speed" else replace(step, speed=None)
        pairs = [((said, references), (s, references)) for s in _other_steps(scenario, part, said)]
    chance.shuffle(pairs)
    for true, other in pairs:
        yield speaker.plainly(*true, _InStep(seed)), speaker.plainly(*other, _InStep(seed))


def _differ_in(trait: str, own: Reference, rival: Reference) -> bool:
    wanted = getattr(rival, trait)
    both_say_it = bool(wanted and getattr(own, trait))
    return both_say_it and own != rival and replace(own, **{trait: wanted}) == rival


def _other_steps(scenario: OpenScenario, part: str, step: Step) -> list[Step]:
    if part == "speed":
        return [replace(step, speed=s) for s in ("slow", "fast") if step.speed not in (None, s)]
    return [
        replace(step, skill=name, variant=next(iter(skill.variants), None))
        for name, skill in scenario.skills.items()
        if name != step.skill and len(skill.roles) == len(step.objects)
    ]
