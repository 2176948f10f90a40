"""Five instructions on one table, each of which the expert has carried out in its turn."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from dataset.tasks.curriculum import Plan
from dataset.tasks.sampled.casting import SLOW_SHARE
from dataset.tasks.sampled.curriculum import OpenCurriculum
from dataset.tasks.sampled.references import View
from dataset.tasks.sampled.scenario import OpenScenario
from dataset.tasks.task import Step
from simulator.tabletop.demonstration import first_sound, perform_step
from simulator.tabletop.expert import Expert
from simulator.tabletop.posing import errand_shown
from simulator.tabletop.problems import Errand, Problem
from simulator.tabletop.world import World

LENGTH = 5
TABLES = 10  # that are laid for one plan
MOST_OF_A_SKILL = 2


def steady(scenario: OpenScenario) -> OpenScenario | None:
    """The scenario without references by place, which a policy's earlier steps could make false."""
    kinds = tuple(kind for kind in scenario.references if kind in ("colour", "shape", "size"))
    named = {"colour", "shape"} & set(kinds)
    return scenario.model_copy(update={"references": kinds, "several_steps": 0}) if named else None


def chain(world: World, plan: Plan, fold: int, rng: np.random.Generator) -> Problem | None:
    """In the world of a `steady` scenario. No step is one that `fold` holds out."""
    curriculum = world.curriculum
    if not isinstance(curriculum, OpenCurriculum):
        raise TypeError("only the open table has chains")
    drafts = curriculum.drafts(plan, world.home_rad, rng)
    for _ in range(TABLES):
        start, errands = first_sound(world, drafts).start, list[Errand]()
        expert = Expert(world.embodiment, start.joints_rad, world.layout, rng)
        while len(errands) < LENGTH:
            view, first = world.view(), world.frame
            step = _next_step(curriculum, view, fold, [e.task[0] for e in errands], rng)
            wording = step and curriculum.word(plan, (step,), [view], int(rng.integers(2**32)))
            if not step or not wording or perform_step(world, expert, step, seed=0):
                break
            asked = curriculum.asked(wording.descriptions[0], (step,), [view]) or (step,)
            errand = errand_shown(world, wording.descriptions[0], asked, [first])
            if not errand or world.out_of_view(world.layout(), whole=False):
                break
            errands.append(errand)
        else:
            return Problem(start=start, errands=tuple(errands), plan=plan)
    return None


def _next_step(
    curriculum: OpenCurriculum,
    view: View,
    fold: int,
    done: Sequence[Step],
    rng: np.random.Generator,
) -> Step | None:
    """A step that has room, with a skill that the chain has had least."""
    had = [step.skill for step in done]
    named = [number for number in range(len(view.layout)) if curriculum.can_name(view, number)]
    for name in sorted(rng.permutation(list(curriculum.skills)).tolist(), key=had.count):
        skill, words = curriculum.skills[name], curriculum.scenario.skills[name]
        if had.count(name) >= MOST_OF_A_SKILL or (skill.ends_holding and len(done) < LENGTH - 1):
            continue
        variants: Sequence[str | None] = list(words.variants) or (None,)
        steps = [
            Step(name, objects, variant=variant)
            for objects in permutations(named, len(skill.roles))
            for variant in variants
            if curriculum.caster.trains(name, [view.layout[n].body for n in objects], fold)
            and not any((own.skill, own.objects) == (name, objects) for own in done)
        ]
        for step in (steps[number] for number in rng.permutation(len(steps))):
            if curriculum.arranger.after(step, view.layout):
                speed = "slow" if rng.random() < SLOW_SHARE else "fast"
                return replace(step, speed=speed if skill.paced else None)
    return None
