"""The paper's kind of experiment: named objects at fixed places, and every pattern in turn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.skills.library import BUILT_IN
from dataset.skills.skill import Skill
from dataset.tasks.curriculum import Draft, Plan, Setting, Side, Wording
from dataset.tasks.layout import Body, Thing, standing_pose
from dataset.tasks.lexicon import normalise
from dataset.tasks.listed.language import Language, Meaning
from dataset.tasks.listed.patterns import SKILLS_OF_VERB, Pattern, skill_of
from dataset.tasks.listed.scenario import EPISODE_FRAMES, ListedScenario
from dataset.tasks.listed.splits import fold_plans, plan_episodes
from dataset.tasks.sampled.references import View
from dataset.tasks.sections import choices
from dataset.tasks.solids import Solid, make_solid
from dataset.tasks.task import Start, Step, Task
from dataset.tasks.variation import draw_start

# Three objects are staggered, so that the middle one slides left in front of its neighbour.
PLACES_M = {
    2: np.array([[0.355, 0.068], [0.355, -0.068]]),
    3: np.array([[0.39, 0.092], [0.315, 0.002], [0.365, -0.088]]),
}


class ListedCurriculum:
    grasps = False

    def __init__(self, scenario: ListedScenario) -> None:
        self.scenario, self.language = scenario, Language(scenario)
        self.lexicon = self.language.lexicon
        self.skills: Mapping[str, Skill] = {
            name: BUILT_IN[name] for verb in scenario.verbs for name in SKILLS_OF_VERB[verb]
        }

    @cached_property
    def models(self) -> Mapping[str, Body]:
        """Objects that differ in colour alone share a solid, and so their compiled physics."""
        solids: dict[object, Solid] = {}
        bodies = {}
        for name, thing in self.scenario.objects.items():
            form = thing.mesh or thing.shape, thing.size_m, thing.mass_kg
            if form not in solids:
                solids[form] = make_solid(form[0], thing.size_m, mass_kg=thing.mass_kg)
            bodies[name] = Body(name, name, solids[form].kind, thing.colour, solids[form])
        return bodies

    def model_name(self, place: int, body: Body) -> str:
        return body.name

    def stored_body(self, stored: Mapping[str, Any]) -> Body:
        return self.models[stored["name"]]

    def plans(self, size: int) -> list[Plan]:
        return plan_episodes(self.scenario, size)

    def trial_plans(self, fold: int, side: Side, count: int) -> list[Plan]:
        return fold_plans(self.scenario, fold)[side == "test"]

    def samples(self) -> list[Plan]:
        """Each shape at each place with each verb, beside its largest neighbours."""
        objects, found = self.scenario.objects, {}
        plans = [(plan, _pattern(plan)) for plan in self.plans(2)]
        for plan, pattern in sorted(
            plans, key=lambda p: sum(objects[o].size_m for o in p[1].objects)
        ):
            solid = self.models[pattern.meaning.object].solid
            found[solid, pattern.target, pattern.verb, self._outlying(plan)] = plan
        return list(found.values())

    def drafts(self, plan: Plan, home_rad: np.ndarray, rng: np.random.Generator) -> Iterator[Draft]:
        pattern = _pattern(plan)
        while True:
            start = self.draw(plan, home_rad, rng)
            seeds = [start.noise_seed + 1]
            yield Draft(start, (pattern.step,), seeds, EPISODE_FRAMES[pattern.speed])

    def draw(self, plan: Plan, home_rad: np.ndarray, rng: np.random.Generator) -> Start:
        """A start. A split by positions puts tested objects where no others lie."""
        vary, names = self.scenario.variation, _pattern(plan).objects
        offsets_m = vary.placement_m * rng.uniform(-1, 1, (len(names), 2))
        if self._outlying(plan):
            directions = rng.uniform(-1, 1, (len(names), 2))
            reach_m = vary.placement_m + rng.uniform(
                0, self.scenario.split.margin_m, (len(names), 1)
            )
            offsets_m = directions / np.abs(directions).max(1, keepdims=True) * reach_m
        yaws_rad = np.radians(vary.rotation_deg) * rng.uniform(-1, 1, len(names))
        layout = [
            Thing(self.models[name], standing_pose(self.models[name].solid, place_m, yaw_rad))
            for name, place_m, yaw_rad in zip(
                names, PLACES_M[len(names)] + offsets_m, yaws_rad, strict=True
            )
        ]
        return draw_start(vary, layout, home_rad, rng)

    def word(self, plan: Plan, task: Task, views: Sequence[View], seed: int) -> Wording | None:
        return Wording(plan.descriptions, [plan.descriptions])

    def asked(self, sentence: str, task: Task, views: Sequence[View]) -> Task | None:
        (step,), layout = task, views[0].layout
        meant = self.verb(step, len(layout)), layout[step.objects[0]].name, step.speed
        return task if self.language.meaning_of(sentence) == meant else None

    def improvise(
        self, sentence: str, objects: Sequence[str] | None, setting: Setting
    ) -> Iterator[Draft]:
        meaning = self.language.understand(sentence)[0]
        if objects is None:
            names = self._companions(meaning.object, setting.rng)
        else:
            names = self._typed(objects)
            self._require_familiar(names)
        return self._drafts_of(_asked_of(names, meaning), setting)

    def free_drafts(
        self, sentence: str, objects: Sequence[str] | None, setting: Setting
    ) -> Iterator[Draft]:
        named = self.language.concepts(sentence).get("object", self.scenario.groups[0][0])
        names = self._companions(named, setting.rng) if objects is None else self._typed(objects)
        verb, _, speed = self.language.meanings()[0]
        return (
            replace(d, task=()) for d in self._drafts_of(Pattern(names, 0, verb, speed), setting)
        )

    def meaning(self, sentence: str, view: View) -> tuple[Task, str]:
        meaning, wording = self.language.understand(sentence)
        return (_asked_of(tuple(thing.name for thing in view.layout), meaning).step,), wording

    def has_room(self, sentence: str, view: View) -> bool:
        """Its places leave room for every verb."""
        return True

    def contrast_parts(self) -> list[str]:
        one_form = len({body.solid for body in self.models.values()}) == 1
        counts = {"colour" if one_form else "object": 2, "skill": len(self.scenario.verbs)}
        counts["speed"] = len(self.scenario.words("speed"))
        return [part for part, count in counts.items() if count > 1]

    def contrast(
        self, part: str, sentence: str, step: Step, view: View, seed: int
    ) -> tuple[str, str] | None:
        slot = {"skill": "verb", "speed": "speed"}.get(part, "object")
        meant, present = self.language.concepts(sentence)[slot], [t.name for t in view.layout]
        concepts = [c for c in self.scenario.words(slot) if slot != "object" or c in present]
        concepts.remove(meant)
        return sentence, self.language.changed(sentence, slot, concepts[seed % len(concepts)])

    def sentence_bounds(self) -> tuple[int, str]:
        language = self.language
        sentences = [text for meaning in language.meanings() for text in language.wordings(meaning)]
        return max(map(len, sentences)), "".join(sorted(set("".join(sentences))))

    def frames_allowed(self, expert_frames: int) -> int:
        """The same for every sentence, so that it gives nothing away."""
        return max(EPISODE_FRAMES.values())

    def verb(self, step: Step, count: int) -> str | None:
        verbs = (
            v for v in self.scenario.verbs if skill_of(v, step.objects[0], count) == step.skill
        )
        return next(verbs, None)

    def remedy(self, body: Body) -> str:
        return f"Check size_m and shape in objects.{body.name}, [variation] and [camera]."

    def _drafts_of(self, pattern: Pattern, setting: Setting) -> Iterator[Draft]:
        plan = Plan(fold=-1, pattern_number=0, combination=pattern)
        return self.drafts(plan, setting.home_rad, setting.rng)

    def _outlying(self, plan: Plan) -> bool:
        return self.scenario.split.kind == "positions" and plan.fold == 0

    def _companions(self, target: str, rng: np.random.Generator) -> tuple[str, ...]:
        """The object, and others of its group, in any order."""
        group = next(group for group in self.scenario.groups if target in group)
        others = rng.permutation([name for name in group if name != target])
        return tuple(rng.permutation([target, *others[: self.scenario.on_table - 1]]).tolist())

    def _typed(self, typed: Sequence[str]) -> tuple[str, ...]:
        objects, count = self.scenario.objects, self.scenario.on_table
        known = {normalise(word): name for name, thing in objects.items() for word in thing.words}
        known |= {normalise(name): name for name in objects}
        for word in typed:
            if normalise(word) not in known:
                raise NicoError(
                    f"there is no object {word.strip()!r}; choose from {choices(objects)}."
                )
        names = tuple(known[normalise(word)] for word in typed)
        if len(names) != count or len(set(names)) < len(names):
            raise NicoError(
                f"--objects needs {count} different objects, left to right, from "
                f"{choices(objects)}."
            )
        return names

    def _require_familiar(self, names: Sequence[str]) -> None:
        groups = self.scenario.groups
        if not any(set(names) <= set(group) for group in groups):
            raise NicoError(
                f"the model never saw {choices(names)} on one table, and may take one for another. "
                f"Choose from one group: {'; '.join(map(choices, groups[:20]))}. Or train on a "
                "scenario with a group that has them all."
            )


def _asked_of(names: tuple[str, ...], meaning: Meaning) -> Pattern:
    if meaning.object not in names:
        raise NicoError(
            f"{meaning.object} is not on the table; the sentence may name {choices(names)}."
        )
    return Pattern(names, names.index(meaning.object), meaning.verb, meaning.speed)


def _pattern(plan: Plan) -> Pattern:
    if plan.combination is None:
        raise ValueError("this plan is not one of a scenario whose patterns are listed")
    return plan.combination
