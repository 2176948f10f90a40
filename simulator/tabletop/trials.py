"""A policy's attempt at a sentence. Scoring, `execute` and Gymnasium all step through this."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dataset.tasks.curriculum import Curriculum, Plan, Setting
from dataset.tasks.judge import Verdict, judge
from dataset.tasks.sighting import Sighting, sight
from dataset.tasks.task import Start, Step, Task
from simulator.tabletop.demonstration import demonstrate, first_sound
from simulator.tabletop.world import Observation, Policy, Recording, World


@dataclass(frozen=True)
class Shift:
    """An object's jump across the table, which the judge doesn't blame on the robot."""

    object: int
    frame: int
    by_m: np.ndarray  # (3,)


@dataclass(frozen=True, kw_only=True)
class Problem:
    start: Start
    task: Task  # with a speed only where the instruction names one; empty if it is unknown
    instruction: str
    frames: int
    plan: Plan | None = None
    shift: Shift | None = None


@dataclass(frozen=True)
class Trial:
    """One attempt at a sentence, judged."""

    curriculum: Curriculum
    problem: Problem
    recording: Recording
    verdict: Verdict
    refused: str | None = None  # a model's reason for not acting

    @property
    def success(self) -> bool | None:
        """None where the judge can't know what the sentence asked."""
        return self.verdict.success if self.problem.task else None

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
        likeliest = next((step.skill for step in self.problem.task), None)
        return sight(self.curriculum, self.recording.motion, likeliest)

    @property
    def seen(self) -> str:
        """What the judge saw and, if the trial failed, why, in words."""
        count = len(self.problem.task)
        saw = (
            f"{self.verdict.steps_done} of {count} steps done" if count > 1 else str(self.sighting)
        )
        return f"{saw}; it failed because {self.verdict.reason}" if self.verdict.reason else saw

    def summary(self) -> dict[str, Any]:
        steps = [self._labels(step) for step in self.problem.task]
        return {
            "success": self.success,
            "reason": self.verdict.reason,
            "sentence": self.instruction,
            "refused": self.refused,
            "asked": {key: steps[0][key] for key in ("verb", "object", "speed")} if steps else None,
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
        if (shift := self.problem.shift) and shift.frame == self._world.frame:
            self._world.move(shift.object, shift.by_m)

    def trial(self) -> Trial:
        return judged(self._world.curriculum, self.problem, self._world.recording())


def judged(curriculum: Curriculum, problem: Problem, recording: Recording) -> Trial:
    poses = recording.object_poses.copy()
    if shift := problem.shift:
        poses[: shift.frame, shift.object, :3] += shift.by_m
    motion = replace(recording, object_poses=poses).motion
    return Trial(curriculum, problem, recording, judge(problem.task, curriculum.skills, motion))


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
