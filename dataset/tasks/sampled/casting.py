"""Drawing an open table's task and its objects, within what one fold may have."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from operator import attrgetter
from typing import TypeVar

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.skills.skill import Skill, blaming
from dataset.tasks.layout import Body
from dataset.tasks.sampled.folds import FoldKey
from dataset.tasks.sampled.scenario import OpenScenario
from dataset.tasks.solids import make_solid
from dataset.tasks.task import FOLDS, Step, Task

Item = TypeVar("Item")
SLOW_SHARE = 0.2
# Of later steps' roles: those that go to an object of an earlier step, if one suits.
REUSE_SHARE = 0.4
LOOKALIKE_SHARE = 0.3  # of bystanders: those given the colour or shape of another object
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly, and fall into step with no cycle


class Caster:
    def __init__(self, scenario: OpenScenario, skills: Mapping[str, Skill]) -> None:
        self._scenario, self._skills, self.key = scenario, skills, FoldKey(scenario)
        self.solids = {
            name: [
                make_solid(shape.mesh or shape.shape, *size, density_kg_m3=shape.density_kg_m3)
                for size in shape.sizes_m
            ]
            for name, shape in scenario.shapes.items()
        }
        self._on_show = [
            [body for kind in self.key.on_show(fold) for body in self.bodies(*kind)]
            for fold in range(FOLDS)
        ]
        self._leads = {}
        for name, fold in product(skills, range(FOLDS)):
            with blaming(f"choosing objects for {name}"):
                bodies = self._on_show[fold]
                self._leads[name, fold] = [b for b in bodies if self._may_lead(name, b, fold)]

    def bodies(self, colour: str, shape: str) -> list[Body]:
        """A kind of object in each of its sizes."""
        rgb = self._scenario.colours[colour].colour
        return [Body(f"{colour} {shape}", colour, shape, rgb, s) for s in self.solids[shape]]

    def skills_of(self, fold: int) -> list[str]:
        return [name for name in self._skills if self._leads[name, fold]]

    def check(self) -> None:
        """Refuse a scenario in which a fold would test nothing, or a skill go untrained."""
        for name in self._skills:
            folds = [fold for fold in range(FOLDS) if self._leads[name, fold]]
            if not folds:
                raise NicoError(
                    f"skills.{name}: no object of this scenario suits it; add a shape or size that "
                    "does, or leave it out of `skills`."
                )
            if len(folds) == 1:
                raise NicoError(
                    f"skills.{name}: only fold {folds[0]} has an object for it, so that fold would "
                    "never train on it; add colours."
                )
        if not all(map(self.skills_of, range(FOLDS))):
            raise NicoError("there are too few combinations for four folds; add colours or skills.")

    def length(self, fold: int, number: int) -> int:
        """The number of steps of a corpus's `number`th task."""
        share, drawn = self._scenario.several_steps, (number + 1) * GOLDEN % 1
        if not self._free(fold) or drawn >= share:
            return 1
        return 2 if drawn < 0.65 * share else 3

    def cast(
        self, fold: int, skill: str, length: int, rng: np.random.Generator
    ) -> tuple[list[Body], Task] | None:
        """A task that has this skill among its steps, and all the objects on the table."""
        actors: list[Body] = []
        steps: list[Step] = []
        count = rng.integers(self._scenario.on_table[0], self._scenario.on_table[1] + 1)
        for name in self._sequence(fold, skill, length, rng):
            step = self._step(name, fold, actors, count, rng)
            if not step or any((s.skill, s.objects) == (name, step.objects) for s in steps):
                return None
            steps.append(step)
        bystanders = self._unlike(self._on_show[fold], actors)
        if len(actors) < count and not bystanders:
            return None
        while len(actors) < count:
            model, pool = _pick(actors, rng), bystanders
            if rng.random() < LOOKALIKE_SHARE:
                trait = _pick(["colour", "shape"], rng)
                pool = [body for body in pool if getattr(body, trait) == getattr(model, trait)]
            actors.append(_pick_evenly(pool or bystanders, rng))
        return actors, tuple(steps)

    def trains(self, name: str, bodies: Sequence[Body], fold: int) -> bool:
        """Whether a skill suits a body for each role, and a fold's training may have that."""
        skill, (lead, *others) = self._skills[name], bodies
        return (
            self.key.fold_of(name, (lead.colour, lead.shape)) != fold
            and skill.suits(lead.solid)
            and all(skill.suits_other(lead.solid, other.solid) for other in others)
        )

    def _free(self, fold: int) -> list[str]:
        """The skills that another step can follow."""
        return [name for name in self.skills_of(fold) if not self._skills[name].ends_holding]

    def _unlike(self, pool: Sequence[Body], named: Sequence[Body]) -> list[Body]:
        """The bodies that the scenario's references can tell from each of those that are named."""
        traits = self._scenario.references
        if not {"colour", "shape"}.issuperset(traits):
            return list(pool)
        looks = attrgetter(*traits)
        return [body for body in pool if looks(body) not in map(looks, named)]

    def _sequence(self, fold: int, skill: str, length: int, rng: np.random.Generator) -> list[str]:
        earlier = [_pick(self._free(fold), rng) for _ in range(length - 1)]
        sequence = [*earlier, _pick(self.skills_of(fold), rng)]
        sequence[-1 if self._skills[skill].ends_holding else rng.integers(length)] = skill
        return sequence

    def _step(
        self, name: str, fold: int, actors: list[Body], count: int, rng: np.random.Generator
    ) -> Step | None:
        """A step, whose new objects are added to `actors`."""
        skill, numbers = self._skills[name], list[int]()
        for _ in skill.roles:
            pool = self._leads[name, fold]
            if numbers:
                lead = actors[numbers[0]].solid
                pool = [b for b in self._on_show[fold] if skill.suits_other(lead, b.solid)]
            known = [n for n, body in enumerate(actors) if body in pool and n not in numbers]
            pool = self._unlike(pool, actors)
            if known and (not pool or len(actors) >= count or rng.random() < REUSE_SHARE):
                numbers.append(_pick(known, rng))
            elif pool and len(actors) < self._scenario.most_objects:
                numbers.append(len(actors))
                actors.append(_pick_evenly(pool, rng))
            else:
                return None
        speed = ("slow" if rng.random() < SLOW_SHARE else "fast") if skill.paced else None
        variants = list(self._scenario.skills[name].variants)
        return Step(name, tuple(numbers), speed, _pick(variants, rng) if variants else None)

    def _may_lead(self, name: str, body: Body, fold: int) -> bool:
        """Whether a body can be the object of a skill in a fold."""
        skill = self._skills[name]
        if self.key.fold_of(name, (body.colour, body.shape)) != fold or not skill.suits(body.solid):
            return False
        partners = (other.solid for other in self._on_show[fold])
        return len(skill.roles) == 1 or any(skill.suits_other(body.solid, s) for s in partners)


def _pick(items: Sequence[Item], rng: np.random.Generator) -> Item:
    return items[rng.integers(len(items))]


def _pick_evenly(bodies: Sequence[Body], rng: np.random.Generator) -> Body:
    """Each shape is as likely as another, however many sizes and colours it comes in."""
    by_shape = defaultdict(list)
    for body in bodies:
        by_shape[body.shape].append(body)
    return _pick(_pick(list(by_shape.values()), rng), rng)
