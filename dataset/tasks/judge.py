"""The one judge of experts, policies and stored episodes. It needs no simulator."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from dataset.skills.skill import Outcome, Skill, fault_of
from dataset.tasks.layout import TABLE_HEIGHT_M, TABLE_M
from dataset.tasks.motion import ARM, HAND, ROBOT, TABLE, Motion, Track
from dataset.tasks.task import Step, Task

UNDISTURBED_M = 0.005
SLOW_BELOW_M_S = 0.085
FAST_ABOVE_M_S = 0.105
Fault = tuple[str, slice]  # a reason, and the frames that it is about


@dataclass(frozen=True)
class Verdict:
    steps_done: int
    reason: str | None  # why the next step failed, in words; None if all were done
    displacements_m: np.ndarray  # (K, 3)
    frames: slice  # in which that step failed

    @property
    def success(self) -> bool:
        return self.reason is None


def judge(task: Task, skills: Mapping[str, Skill], motion: Motion) -> Verdict:
    """Judge a whole motion, without being told when its steps began.

    A step may end at any pause by which it is achieved. The last one runs to the end.
    """
    pauses = _pauses(motion) if len(task) > 1 else []

    @cache
    def furthest(done: int, begin: int) -> tuple[int, Fault | None]:
        """The most steps done, if step `done` begins at this frame, and how the next failed."""
        step, skill = task[done], skills[task[done].skill]
        if done == len(task) - 1:
            reason = step_fault(step, skill, motion[begin:])
            return (done, (reason, slice(begin, len(motion)))) if reason else (len(task), None)
        ends, fault = _ends(step, skill, motion, begin, pauses)
        if task[done + 1].objects[0] != step.objects[0]:
            ends.reverse()  # so that a second go at this step is not blamed on the next
        outcomes = (furthest(done + 1, end) for end in ends)
        return max(outcomes, key=lambda outcome: outcome[0], default=(done, fault))

    done, fault = furthest(0, 0) if task else (0, None)
    reason, frames = fault or (None, slice(0))
    if reason and len(task) > 1:
        reason = f"step {done + 1}: {reason}"
    return Verdict(done, reason, motion.poses[-1, :, :3] - motion.poses[0, :, :3], frames)


def step_fault(step: Step, skill: Skill, motion: Motion) -> str | None:
    """Why a motion is not this step and nothing else, or None if it is."""
    track = motion.tracks[step.objects[0]]
    return mishap(motion) or disturbance(track) or _shortfall(step, skill, motion)


def mishap(motion: Motion) -> str | None:
    """What no step allows, whatever its skill."""
    return strike(motion) or fall(motion)


def strike(motion: Motion) -> str | None:
    touched = motion.contacts.any(0)
    for limb, name in ((HAND, "hand"), (ARM, "arm")):
        for obstacle, struck in ((TABLE, "the table"), (ROBOT, "the robot's own body")):
            if touched[limb, obstacle]:
                return f"the {name} struck {struck}"
    return None


def fall(motion: Motion) -> str | None:
    for body, poses in zip(motion.bodies, motion.poses.swapaxes(0, 1), strict=True):
        beyond = (poses[:, :2] < TABLE_M[0, :2]) | (poses[:, :2] > TABLE_M[1, :2])
        if beyond.any() or poses[:, 2].min() < TABLE_HEIGHT_M:
            return f"{body.name} left the table"
    return None


def disturbance(meant: Track) -> str | None:
    """Whether an object other than the one meant was moved, even if it came back."""
    moved = [track for track in meant.others if track.moved_m >= UNDISTURBED_M]
    if not moved:
        return None
    worst = max(moved, key=lambda track: track.moved_m)
    if meant.moved_m < UNDISTURBED_M:
        return f"{worst.name} was moved, and not {meant.name}"
    return f"{worst.name} was disturbed by {100 * worst.moved_m:.1f} cm"


def speed_of(track: Track) -> str | None:
    """Slow, fast, or None in between."""
    speed_m_s = track.speed_m_s
    if speed_m_s < SLOW_BELOW_M_S:
        return "slow"
    return "fast" if speed_m_s > FAST_ABOVE_M_S else None


def _shortfall(step: Step, skill: Skill, motion: Motion) -> str | None:
    tracks = [motion.tracks[number] for number in step.objects]
    return fault_of(skill, Outcome(tracks, step.variant)) or _wrong_speed(tracks[0], step.speed)


def _wrong_speed(track: Track, speed: str | None) -> str | None:
    if speed is None or speed_of(track) == speed:
        return None
    return f"{track.name} moved at {100 * track.speed_m_s:.1f} cm/s, which is not {speed}"


def _ends(
    step: Step, skill: Skill, motion: Motion, begin: int, pauses: list[int]
) -> tuple[list[int], Fault | None]:
    """The pauses by which a step is achieved, and the fault of its first real go."""
    ends, first_fault, first_real_fault = [], None, None
    for end in [pause for pause in pauses if pause > begin] or [len(motion) - 1]:
        part = motion[begin : end + 1]
        track = part.tracks[step.objects[0]]
        lasting = mishap(part) or disturbance(track)  # neither can be made good later
        if not (reason := lasting or _shortfall(step, skill, part)):
            ends.append(end)
            continue
        fault = reason, slice(begin, end + 1)
        first_fault = first_fault or fault
        if track.moved_m >= UNDISTURBED_M:
            first_real_fault = first_real_fault or fault
        if lasting:
            break
    return ends, first_real_fault or first_fault


def _pauses(motion: Motion) -> list[int]:
    """The first frame of each spell in which the hand touches nothing and all is at rest."""
    calm = np.all([track.still & ~track.in_hand for track in motion.tracks], axis=0)
    return (np.flatnonzero(calm[1:] & ~calm[:-1]) + 1).tolist()
