"""A policy's attempt at a sentence. Scoring, `execute` and Gymnasium all step through this."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import tee
from typing import Any

import numpy as np

from dataset.tasks.curriculum import Curriculum, Plan, Setting
from dataset.tasks.judge import Verdict, judge
from dataset.tasks.sighting import Sighting, sight
from dataset.tasks.task import Start, Step, Task
from simulator.tabletop.demonstration import demonstrate, first_sound
from simulator.tabletop.world import Observation, Policy, Recording, World

SLOWEST_STEP_FRAMES = 180  # the expert's, for a task that it hasn't been timed on


@dataclass(frozen=True, kw_only=True)
class Problem:
    start: Start
    task: Task  # with a speed only where the instruction names one
    instruction: str
    frames: int
    plan: Plan | None = None


@dataclass(frozen=True)
class Trial:
    """One attempt at a sentence, judged."""

    curriculum: Curriculum
    problem: Problem
    recording: Recording
    verdict: Verdict

    @property
    def success(self) -> bool:
        return self.verdict.success

    @property
    def instruction(self) -> str:
        return self.problem.instruction

    @property
    def objects(self) -> list[str]:
        """Their names, left to right."""
        return [body.name for body in self.problem.start.bodies]

    @property
    def asked(self) -> str:
        """The task as labels, in words."""
        steps = map(self._labels, self.problem.task)
        return "; then ".join(" ".join(filter(None, step.values())) for step in steps)

    @cached_property
    def sighting(self) -> Sighting:
        return sight(self.curriculum, self.recording.motion, self.problem.task[0].skill)

    @property
    def seen(self) -> str:
        """What the judge saw and, if the trial failed, why, in words."""
        count = len(self.problem.task)
        saw = (
            f"{self.verdict.steps_done} of {count} steps done" if count > 1 else str(self.sighting)
        )
        return saw if self.success else f"{saw}; it failed because {self.verdict.reason}"

    def summary(self) -> dict[str, Any]:
        steps = [self._labels(step) for step in self.problem.task]
        return {
            "success": self.success,
            "reason": self.verdict.reason,
            "sentence": self.instruction,
            "asked": {key: steps[0][key] for key in ("verb", "object", "speed")},
            "steps": steps,
            "steps_done": self.verdict.steps_done,
            "seen": asdict(self.sighting),
            "start_m": self._by_name(self.problem.start.poses[:, :3]),
            "displacements_m": self._by_name(self.verdict.displacements_m),
        }

    def _labels(self, step: Step) -> dict[str, str | None]:
        first, *others = (self.objects[number] for number in step.objects)
        return {
            "verb": self.curriculum.verb(step, len(self.objects)),
            "object": first,
            "variant": step.variant,
            "other": others[0] if others else None,
            "speed": step.speed,
        }

    def _by_name(self, values: np.ndarray) -> dict[str, list[float]]:
        return dict(zip(self.objects, values.tolist(), strict=True))


class Attempt:
    """A problem under way. Step it until it has ended, and then ask for its trial."""

    def __init__(self, world: World, problem: Problem) -> None:
        self._world, self.problem = world, problem
        world.reset(problem.start)

    @property
    def ended(self) -> bool:
        return self._world.frame >= self.problem.frames

    def observe(self) -> Observation:
        return self._world.observe(self.problem.instruction)

    def step(self, action: np.ndarray) -> None:
        self._world.step(action)

    def trial(self) -> Trial:
        curriculum, recording = self._world.curriculum, self._world.recording()
        verdict = judge(self.problem.task, curriculum.skills, recording.motion)
        return Trial(curriculum, self.problem, recording, verdict)


def rollout(world: World, policy: Policy, problem: Problem) -> Trial:
    attempt = Attempt(world, problem)
    while not attempt.ended:
        attempt.step(policy(attempt.observe()))
    return attempt.trial()


def pose_problem(world: World, plan: Plan, rng: np.random.Generator) -> Problem:
    """A fresh draw of a plan, which the expert has shown can be solved."""
    shown, curriculum = demonstrate(world, plan, rng), world.curriculum
    task, sentence = tuple(span.step for span in shown.label.steps), shown.label.task
    return Problem(
        start=shown.recording.start,
        task=curriculum.asked(sentence, task, shown.views) or task,
        instruction=sentence,
        frames=curriculum.frames_allowed(len(shown.recording)),
        plan=plan,
    )


def improvise_problem(
    world: World, sentence: str, objects: Sequence[str] | None, rng: np.random.Generator
) -> Problem:
    """A table for a sentence as someone typed it, with `objects` on it from left to right."""
    setting = Setting(world.home_rad, world.filming.calibration("eye").world_from_camera, rng)
    drawn, again = tee(world.curriculum.improvise(sentence, objects, setting))
    draft = first_sound(world, (draft for draft, _ in drawn))
    return Problem(
        start=draft.start,
        task=draft.task,
        instruction=next(again)[1],
        frames=world.curriculum.frames_allowed(SLOWEST_STEP_FRAMES * len(draft.task)),
    )
