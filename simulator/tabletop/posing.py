"""Laying a table for a plan or a sentence."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from dataset.tasks.curriculum import Plan, Setting
from dataset.tasks.judge import judge
from dataset.tasks.task import Start, Task
from simulator.tabletop.demonstration import (
    MAX_DRAWS,
    Demonstration,
    demonstrate,
    first_sound,
    perform,
    refusal,
)
from simulator.tabletop.problems import Errand, Problem
from simulator.tabletop.world import World


class Posed(NamedTuple):
    problem: Problem
    shown: Demonstration


def pose(world: World, plan: Plan, rng: np.random.Generator) -> Posed:
    """A fresh draw of a plan, which the expert has shown can be solved."""
    while True:
        shown = demonstrate(world, plan, rng)
        task, sentence = tuple(span.step for span in shown.label.steps), shown.label.task
        asked = world.curriculum.asked(sentence, task, shown.views) or task
        first_frames = [span.first_frame for span in shown.label.steps]
        if errand := errand_shown(world, sentence, asked, first_frames):
            return Posed(Problem(start=world.start, errands=(errand,), plan=plan), shown)


def pose_sentence(
    world: World, sentence: str, objects: Sequence[str] | None, rng: np.random.Generator
) -> Problem:
    """A table on which the expert has carried out a typed sentence."""
    drafts, tried = world.curriculum.improvise(sentence, objects, _setting(world, rng)), []
    for draft in islice(iter(lambda: first_sound(world, drafts), None), MAX_DRAWS):
        asked = world.curriculum.meaning(sentence, world.view())[0]
        tried.append(done := perform(world, draft, rng))
        if not done.fault and (errand := errand_shown(world, sentence, asked, done.first_frames)):
            return Problem(start=draft.start, errands=(errand,))
    raise refusal(world.curriculum, tried)


def errand_shown(
    world: World, sentence: str, task: Task, first_frames: Sequence[int]
) -> Errand | None:
    """What the expert has just done, unless it comes undone within a policy's time."""
    first, ends = first_frames[0], [*first_frames[1:], world.frame]
    frames = world.curriculum.frames_allowed(ends[-1] - first)
    world.rest(first + frames)
    recording = world.recording()
    if not judge(task, world.curriculum.skills, recording.motion[first:]).success:
        return None
    return Errand(
        instruction=sentence,
        task=task,
        frames=frames,
        solution_rad=recording.actions_rad[first : ends[-1]],
        goals=recording.object_poses[np.subtract(ends, 1), [step.objects[0] for step in task]],
    )


def lay_for(
    world: World, sentence: str, objects: Sequence[str] | None, rng: np.random.Generator
) -> None:
    """Lay a table for a sentence as someone typed it, with `objects` from left to right."""
    first_sound(world, world.curriculum.improvise(sentence, objects, _setting(world, rng)))


def free_tables(
    world: World, sentence: str, objects: Sequence[str] | None, rng: np.random.Generator
) -> Iterator[Start]:
    """Lay table after table for no task. Without `objects`, each has what any words name."""
    drafts = world.curriculum.free_drafts(sentence, objects, _setting(world, rng))
    while True:
        yield first_sound(world, drafts).start


def _setting(world: World, rng: np.random.Generator) -> Setting:
    return Setting(world.home_rad, world.filming.calibration("eye").world_from_camera, rng)
