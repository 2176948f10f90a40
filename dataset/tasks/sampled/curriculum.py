"""The open table's tasks, objects and sentences, drawn afresh for each episode."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.skills.library import SkillFile, skills_for
from dataset.tasks.curriculum import Draft, Plan, Setting, Side, Wording
from dataset.tasks.layout import Body, Thing
from dataset.tasks.motion import FPS
from dataset.tasks.sampled.arranging import Arranger
from dataset.tasks.sampled.casting import Caster
from dataset.tasks.sampled.contrasting import contrasts, parts_of
from dataset.tasks.sampled.improvising import free_layouts, read, resolve, tables_for
from dataset.tasks.sampled.parsing import Parser
from dataset.tasks.sampled.references import View
from dataset.tasks.sampled.scenario import OpenScenario
from dataset.tasks.sampled.speaking import Options, Speaker
from dataset.tasks.task import FOLDS, Step, Task, require_fold
from dataset.tasks.variation import draw_start

DESCRIPTIONS, STEP_SENTENCES, RESERVED = 12, 6, 4  # drawn for an episode; repeats are dropped
MAX_OPEN_EPISODES = 100_000  # their table, with its sentences, must stay within readers' limits
MAX_CHARACTERS = 600  # of a sentence
# A redraw keeps the task, the objects and the first object's place, so that it thins none of them
# out. Only after so many drafts, or so many layouts that didn't fit, are they drawn anew.
DRAFTS_A_CAST, LAYOUTS_A_CAST, MAX_CASTS = 10, 30, 200
CASTS_A_LENGTH = 25  # after so many in a row that gave no draft, a task gets one step fewer


class OpenCurriculum:
    grasps = True

    def __init__(self, scenario: OpenScenario, files: Sequence[SkillFile] = ()) -> None:
        self.scenario, self.skills = scenario, skills_for(scenario.skills, files)
        self.parser, self._speaker = Parser(scenario), Speaker(scenario)
        self.lexicon = self.parser.lexicon
        self.caster, self.arranger = Caster(scenario, self.skills), Arranger(scenario, self.skills)

    @cached_property
    def models(self) -> Mapping[str, Body]:
        """Each shape once for each place. A shot gives it its size and colour."""
        colour = next(iter(self.scenario.colours))
        return {
            self.model_name(place, body): body
            for shape in self.scenario.shapes
            for body in self.caster.bodies(colour, shape)[:1]
            for place in range(self.scenario.most_objects)
        }

    def model_name(self, place: int, body: Body) -> str:
        return f"{place + 1} {body.shape}"

    def stored_body(self, stored: Mapping[str, Any]) -> Body:
        sizes = self.caster.bodies(stored["colour"], stored["shape"])
        body = min(sizes, key=lambda body: np.abs(body.solid.size_m - stored["size_m"]).max())
        return replace(body, name=stored["name"])

    def plans(self, size: int) -> list[Plan]:
        if not FOLDS <= size <= MAX_OPEN_EPISODES:
            raise NicoError(
                f"{size:,} episodes is outside the limit of {FOLDS} to {MAX_OPEN_EPISODES:,}."
            )
        return [Plan(number % FOLDS, number) for number in range(size)]

    def trial_plans(self, fold: int, side: Side, count: int) -> list[Plan]:
        require_fold(fold, range(FOLDS))
        folds = [f for f in range(FOLDS) if (f == fold) == (side == "test")]
        if not (folds := [f for f in folds if self.caster.skills_of(f)]):
            raise NicoError(
                "none of this fold's skills is built in; name their file with --skills."
            )
        plans = (Plan(f, FOLDS * turn + f) for turn in range(count) for f in folds)
        return list(islice(plans, count))

    def samples(self) -> list[Plan]:
        return [self.plans_of(name, 1)[0] for name in self.skills]

    def plans_of(self, skill: str, size: int) -> list[Plan]:
        """Plans whose task is this skill alone, or else has it among its steps."""
        plans = (Plan(number % FOLDS, number) for number in count())
        own = (plan for plan in plans if self._skill_of(plan) == skill)
        alone = self.scenario.several_steps < 1
        return list(islice((p for p in own if not alone or self._length_of(p) == 1), size))

    def drafts(self, plan: Plan, home_rad: np.ndarray, rng: np.random.Generator) -> Iterator[Draft]:
        skill, first_m = self._skill_of(plan), rng.uniform(*self.arranger.region_m)
        length, barren = self._length_of(plan), 0
        for casts in range(MAX_CASTS):
            if barren == CASTS_A_LENGTH:
                length, barren = max(length - 1, 1), 0
            cast = self.caster.cast(plan.fold, skill, length, rng)
            if casts % 3 == 2:
                first_m = rng.uniform(*self.arranger.region_m)
            misfits = drafts = 0
            while cast and misfits < LAYOUTS_A_CAST and drafts < DRAFTS_A_CAST:
                bodies, task = cast
                seeds = rng.integers(2**32, size=len(task)).tolist()
                if not (layout := self.arranger.arrange(bodies, task, seeds, first_m, rng)):
                    misfits += 1
                    continue
                layout, task = _left_to_right(layout, task)
                yield Draft(draw_start(self.scenario.variation, layout, home_rad, rng), task, seeds)
                misfits, drafts = 0, drafts + 1
            barren = 0 if drafts else barren + 1
        own = ", or its `way` gives no moves" if self.scenario.skills[skill].source_sha256 else ""
        raise NicoError(
            f"skills.{skill}: the table has no room for it{own}. Widen region_m, lower on_table, "
            "add colours or make the shapes smaller."
        )

    def word(self, plan: Plan, task: Task, views: Sequence[View], seed: int) -> Wording | None:
        options = [
            [self._speaker.options(view, number) for number in step.objects]
            for step, view in zip(task, views, strict=True)
        ]
        if not all(own for of_step in options for own in of_step):
            return None
        chance = random.Random(seed)
        whole = self._sentences(task, views, options, chance, DESCRIPTIONS)
        of_steps = [whole]
        if len(task) > 1:
            of_steps = [
                self._sentences((step,), [view], [own], chance, STEP_SENTENCES)
                for step, view, own in zip(task, views, options, strict=True)
            ]
        reserved = self._sentences(task, views, options, chance, RESERVED, reserved=True)
        return Wording(whole, of_steps, reserved) if whole and all(of_steps) else None

    def asked(self, sentence: str, task: Task, views: Sequence[View]) -> Task | None:
        found = self.parser.tasks(sentence, views)
        return next(iter(found)) if _all_true(found, task) else None

    def improvise(
        self, sentence: str, objects: Sequence[str] | None, setting: Setting
    ) -> Iterator[Draft]:
        for layout, task in tables_for(self, self.arranger, sentence, objects, setting):
            yield self._improvised(layout, task, setting)

    def free_drafts(
        self, sentence: str, objects: Sequence[str] | None, setting: Setting
    ) -> Iterator[Draft]:
        for layout in free_layouts(self, self.arranger, sentence, objects, setting.rng):
            yield self._improvised(layout, (), setting)

    def meaning(self, sentence: str, view: View) -> tuple[Task, str]:
        reading = read(self, sentence)
        # Only a later step needs the layout that those before it should leave.
        step = reading[0].resolve(view) if len(reading) == 1 else None
        task = (step,) if step else resolve(self, self.arranger, reading, view)
        if isinstance(task, str):
            raise NicoError(f"{task}.")
        return task, sentence

    def has_room(self, sentence: str, view: View) -> bool:
        tasks = (
            resolve(self, self.arranger, own, view)
            for own in self.parser.readings(sentence)
            if all(order.skill in self.skills for order in own)
        )
        return any(not isinstance(task, str) for task in tasks)

    def can_name(self, view: View, number: int) -> bool:
        return bool(self._speaker.options(view, number))

    def contrast_parts(self) -> list[str]:
        paced = any(skill.paced for skill in self.skills.values())
        return [part for part in parts_of(self.scenario) if paced or part != "speed"]

    def contrast(
        self, part: str, sentence: str, step: Step, view: View, seed: int
    ) -> tuple[str, str] | None:
        for true, other in contrasts(self.scenario, self._speaker, part, step, view, seed):
            readings = self.parser.tasks(other, [view])
            if self.asked(true, (step,), [view]) and len(readings) == 1:
                return true, other
        return None

    def clashes(self, skill: str) -> dict[str, str]:
        """Each of a skill's phrasings that can be read as another skill, with that skill."""
        return {
            phrasing: order.skill
            for phrasing, clause in self._speaker.examples(skill)
            for reading in self.parser.readings(clause)
            for order in reading
            if order.skill != skill
        }

    def sentence_bounds(self) -> tuple[int, str]:
        return MAX_CHARACTERS, self.parser.characters

    def frames_allowed(self, expert_frames: int) -> int:
        return expert_frames * 3 // 2 + FPS

    def verb(self, step: Step, count: int) -> str | None:
        return step.skill

    def remedy(self, body: Body) -> str:
        return (
            f"Check shapes.{body.shape}, region_m, [variation] and [camera]; for a skill of your "
            "own, run `nico check`."
        )

    def _improvised(self, layout: Sequence[Thing], task: Task, setting: Setting) -> Draft:
        layout, task = _left_to_right(layout, task)
        start = draw_start(self.scenario.variation, layout, setting.home_rad, setting.rng)
        return Draft(start, task, [0] * len(task))

    def _skill_of(self, plan: Plan) -> str:
        """Each fold goes through its skills in turn, so that none is rarer than another."""
        names = self.caster.skills_of(plan.fold)
        return names[(plan.pattern_number // FOLDS + plan.fold * len(names) // FOLDS) % len(names)]

    def _length_of(self, plan: Plan) -> int:
        return self.caster.length(plan.fold, plan.pattern_number)

    def _sentences(
        self,
        task: Task,
        views: Sequence[View],
        options: Sequence[Sequence[Options]],
        chance: random.Random,
        tries: int,
        *,
        reserved: bool = False,
    ) -> list[str]:
        """Those of some drawn sentences that can be read in no other way."""
        speaker, drawn = self._speaker, []
        for _ in range(tries):
            pairs = zip(task, options, strict=True)
            clauses = [speaker.step(step, own, chance, reserved) for step, own in pairs]
            drawn.append(speaker.sentence(clauses, chance))
        read = {
            sentence: self.parser.tasks(sentence, views)
            for sentence in drawn
            if len(sentence) <= MAX_CHARACTERS
        }
        return [
            s
            for s, found in read.items()
            if _all_true(found, task) and {*found.values()} == {reserved}
        ]


def _all_true(readings: Mapping[Task, bool], task: Task) -> bool:
    """Whether a sentence has a reading, and each is the task, but for speeds left unsaid."""
    return bool(readings) and all(
        step in (done, replace(done, speed=None))
        for reading in readings
        for step, done in zip(reading, task, strict=True)
    )


def _left_to_right(layout: Sequence[Thing], task: Task) -> tuple[list[Thing], Task]:
    """The objects in order, and the task to match. A second red cube is "red cube 2"."""
    order = sorted(range(len(layout)), key=lambda number: -layout[number].pose[1])
    seen: Counter[str] = Counter()
    ordered = []
    for thing in (layout[number] for number in order):
        seen[thing.name] += 1
        name = thing.name if seen[thing.name] == 1 else f"{thing.name} {seen[thing.name]}"
        ordered.append(Thing(replace(thing.body, name=name), thing.pose))
    steps = (replace(step, objects=tuple(map(order.index, step.objects))) for step in task)
    return ordered, tuple(steps)
