"""The benchmark's trials. Each follows from the scenario, the fold, the seed and its number."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.skills.library import SkillFile
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Plan, Scenario
from dataset.tasks.holding_out import held_out_plans
from dataset.tasks.sampled.scenario import MAX_MODELS, MAX_ON_TABLE, OpenScenario
from dataset.tasks.sections import choices
from simulator.benchmark import chains, changes
from simulator.tabletop.posing import Posed, pose
from simulator.tabletop.problems import Problem
from simulator.tabletop.world import World

# Raise it with any change that gives other trials, or judges them otherwise.
VERSION = 1
AXES = ("plain", "combinations", "wording", "clutter", "light", "table", "camera", "moved", "chain")
IMAGE = "image"  # the control that blanks the pictures
DEVELOPMENT_STREAM, REPORTED_STREAM = 2, 4  # no corpus has their draws, and they share none
MAX_TRIALS = 10_000  # of an axis
CLUTTER, REDRAWS, CASTS = 6, 60, 8
Change = Callable[[World, Posed, np.random.Generator], Problem | None]
CHANGES: dict[str, Change] = {
    "wording": changes.reworded,
    "light": changes.relit,
    "table": changes.repainted,
    "camera": changes.shaken,
    "moved": changes.shifted,
}


class Suite:
    """Trial k of each axis in `CHANGES` is trial k of `plain` with that change, if it can be.

    `trained_on` is the scenario that a model learnt from, where that is another one.
    """

    def __init__(
        self,
        scenario: Scenario,
        fold: int,
        files: Sequence[SkillFile] = (),
        *,
        development: bool = False,
        trained_on: Scenario | None = None,
    ) -> None:
        self._files, self._fold, self._scenario = files, fold, scenario
        self.world = World(curriculum_of(scenario, files))
        self._stream = DEVELOPMENT_STREAM if development else REPORTED_STREAM
        curriculum = self.world.curriculum
        self._plans = {
            "plain": _in_turn(curriculum.trial_plans(fold, "train", MAX_TRIALS)),
            "combinations": _in_turn(held_out_plans(curriculum, fold, MAX_TRIALS, trained_on)),
        }
        self._posed = lru_cache(64)(self._pose)

    def patterns(self, axis: str) -> int:
        """The number of trials in which an axis tries each listed pattern once."""
        plans = self._plans.get(axis, self._plans["plain"])
        return len(plans) if plans and plans[0].combination else 1

    def obstacle(self, axis: str) -> str | None:
        """Why the scenario has no such axis, or None if it has."""
        scenario = self._scenario
        if axis not in AXES:
            raise NicoError(f"there is no axis {axis!r}; choose from {choices(AXES)}.")
        if axis == "combinations" and not self._plans[axis]:
            return "this scenario has nothing that the model's training held out"
        if axis not in ("wording", "clutter", "chain"):
            return None
        if not isinstance(scenario, OpenScenario):
            return "only the open table has it"
        if axis == "wording":
            reserved = any(scenario.skills[name].reserved for name in self.world.curriculum.skills)
            return None if reserved else "no skill has reserved phrasings"
        if axis == "clutter" and not self._crowded:
            return "the table already has as many objects as it can"
        if axis == "chain" and not self._steady:
            return "no object can be named by its colour or shape"
        try:
            self.problem(axis, 0, seed=0)
        except NicoError:
            return "the table has no room for it"
        return None

    def problem(self, axis: str, number: int, seed: int) -> Problem:
        for redraw in range(REDRAWS):
            if found := self._draw(axis, number, seed, redraw):
                return found
        raise NicoError(f"none of {REDRAWS} draws gave the axis {axis} a trial {number}.")

    def controls(self) -> list[str]:
        return [*self.world.curriculum.contrast_parts(), IMAGE]

    def contrast(self, control: str, number: int, seed: int) -> tuple[Problem, Problem] | None:
        """A problem, and the same with one part of its sentence changed, or with blank pictures.

        Both are judged on what the first asks. None if no such pair was found.
        """
        curriculum = self.world.curriculum
        for redraw in range(REDRAWS // 4):
            problem, shown = self._posed("plain", number, seed, redraw)
            if control == IMAGE:
                return problem, replace(problem, blind=True)
            if len(shown.label.steps) > 1:
                continue
            step, view = shown.label.steps[0].step, shown.views[0]
            if pair := curriculum.contrast(control, shown.label.task, step, view, number):
                task = curriculum.asked(pair[0], (step,), [view])
                true, other = (problem.with_errand(instruction=own, task=task) for own in pair)
                return true, other
        return None

    def _draw(self, axis: str, number: int, seed: int, redraw: int) -> Problem | None:
        if axis == "chain" and self._steady:
            plan, rng = self._drawn("plain", number, seed, redraw, axis)
            return chains.chain(self._steady, plan, self._fold, rng)
        if axis == "clutter" and self._crowded:
            return _contested(
                self._crowded, *self._drawn("plain", number, seed, redraw, axis)
            ).problem
        if axis in self._plans:
            return self._posed(axis, number, seed, redraw).problem
        rng = self._drawn("plain", number, seed, redraw, axis)[1]
        return CHANGES[axis](self.world, self._posed("plain", number, seed, redraw), rng)

    def _pose(self, side: str, number: int, seed: int, redraw: int) -> Posed:
        return _contested(self.world, *self._drawn(side, number, seed, redraw))

    def _drawn(
        self, side: str, number: int, seed: int, redraw: int, axis: str = ""
    ) -> tuple[Plan, np.random.Generator]:
        """Every second redraw goes on to the next plan, in case this one can't have the change."""
        plans = self._plans[side]
        repeat, place = divmod(number + redraw // 2, len(plans))
        plan = replace(plans[place], repeat=repeat)
        apart = [1, redraw, *axis.encode()] if side == "plain" else []
        return plan, np.random.default_rng(
            [seed, plan.pattern_number, repeat, self._stream, *apart]
        )

    @cached_property
    def _crowded(self) -> World | None:
        crowded = staged(self._scenario)
        return None if crowded is self._scenario else self._world_of(crowded)

    @cached_property
    def _steady(self) -> World | None:
        scenario = (
            chains.steady(self._scenario) if isinstance(self._scenario, OpenScenario) else None
        )
        return self._world_of(scenario) if scenario else None

    def _world_of(self, scenario: Scenario) -> World:
        return World(curriculum_of(scenario, self._files))


def staged(scenario: Scenario) -> Scenario:
    """The scenario with the objects of `clutter`, if it can have them. It can show any trial."""
    count = max(CLUTTER, scenario.most_objects + 1)
    if not isinstance(scenario, OpenScenario) or count > MAX_ON_TABLE:
        return scenario
    fits = count * len(scenario.shapes) <= MAX_MODELS
    return scenario.model_copy(update={"on_table": (count, count)}) if fits else scenario


def _contested(world: World, plan: Plan, rng: np.random.Generator) -> Posed:
    """On the open table, a draw whose first object shares its colour with another, if one comes.

    On other tables, colour matching alone too often finds the object.
    """
    if plan.combination:
        return pose(world, plan, rng)
    for seed in rng.integers(2**63, size=CASTS):
        draft = next(world.curriculum.drafts(plan, world.home_rad, np.random.default_rng(seed)))
        colours = [body.colour for body in draft.start.bodies]
        if colours.count(colours[draft.task[0].objects[0]]) > 1:
            break
    return pose(world, plan, np.random.default_rng(seed))


def _in_turn(plans: list[Plan]) -> list[Plan]:
    """Listed patterns are shuffled, so that the first few are a fair sample."""
    if not plans or not plans[0].combination:
        return plans
    return [plans[number] for number in np.random.default_rng(0).permutation(len(plans))]
