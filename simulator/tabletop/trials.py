"""An attempt that has ended, and the verdict on it."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dataset.tasks.causes import Cause, cause_of
from dataset.tasks.curriculum import Curriculum
from dataset.tasks.judge import Verdict, judge
from dataset.tasks.motion import Motion
from dataset.tasks.sighting import Sighting, sight
from dataset.tasks.task import Step
from simulator.tabletop.actions import Done
from simulator.tabletop.problems import Errand, Problem
from simulator.tabletop.world import Recording


@dataclass(frozen=True)
class Trial:
    """The verdict is on the last errand that was begun, since all before it were done."""

    curriculum: Curriculum
    problem: Problem
    recording: Recording
    first_frames: tuple[int, ...] = (0,)  # of each errand that was begun
    done: Done | None = None  # how the policy ended the last; None if its time ran out

    @property
    def success(self) -> bool | None:
        """None where the judge can't know what the sentence asked."""
        return self.verdict.success if self.problem.task else None

    @property
    def refused(self) -> str | None:
        """The policy's reason for not acting."""
        return self.done.refused if self.done else None

    @cached_property
    def verdict(self) -> Verdict:
        verdict = judge(self._errand.task, self.curriculum.skills, self._motion)
        before = len(self.first_frames) - 1
        if len(self.problem.errands) > 1 and verdict.reason:
            verdict = replace(verdict, reason=f"instruction {before + 1}: {verdict.reason}")
        return replace(verdict, steps_done=before + verdict.steps_done)

    @property
    def cause(self) -> Cause | None:
        """The kind of failure."""
        verdict, motion = self.verdict, self._motion
        if verdict.success:
            return None
        if self.refused is not None:
            return Cause.REFUSED
        step = self.problem.task[verdict.steps_done]
        timed_out = not self.done and verdict.frames.stop >= len(motion)
        return cause_of(self.curriculum, step, motion[verdict.frames], timed_out)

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
        likeliest = next((step.skill for step in self._errand.task), None)
        return sight(self.curriculum, self._motion, likeliest)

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

    @property
    def _errand(self) -> Errand:
        return self.problem.errands[len(self.first_frames) - 1]

    @cached_property
    def _motion(self) -> Motion:
        """Of the last errand. An object that jumped is taken to have lain there from the start."""
        poses = self.recording.object_poses.copy()
        if shift := self.problem.shift:
            poses[: shift.frame, shift.object, :3] += shift.by_m
        return replace(self.recording, object_poses=poses).motion[self.first_frames[-1] :]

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
