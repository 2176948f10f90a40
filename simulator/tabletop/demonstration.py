"""The expert's episodes, kept only when the judge agrees with their labels."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.skills.skill import way_of
from dataset.storage.labels import Label, Span
from dataset.tasks.curriculum import Curriculum, Draft, Plan
from dataset.tasks.judge import judge, step_fault
from dataset.tasks.motion import MAX_STEP_RAD
from dataset.tasks.sampled.references import View
from dataset.tasks.task import Step
from simulator.tabletop.expert import Expert, Job
from simulator.tabletop.kinematics import UnreachableError
from simulator.tabletop.world import Recording, World

MAX_DRAWS, MAX_PLACEMENTS = 60, 100
TRIAL_SUCCESSES, TRIAL_FAILURES = 2, 20  # a check of a plan ends at whichever it reaches first
CORPUS_STREAM = 1


@dataclass(frozen=True)
class Demonstration:
    label: Label
    recording: Recording
    views: Sequence[View]  # as each step begins


@dataclass
class Performance:
    """How far the expert got with a draft."""

    draft: Draft
    first_frames: list[int] = field(default_factory=list)  # of each step that it began
    fault: str | None = None  # of the last of them

    @property
    def outcomes(self) -> list[tuple[str, bool]]:
        """Each skill that it reached, and whether that succeeded."""
        begun = self.draft.task[: len(self.first_frames)]
        return [(step.skill, not self.fault or step is not begun[-1]) for step in begun]


def episode_rng(plan: Plan, seed: int, stream: int = CORPUS_STREAM) -> np.random.Generator:
    """Each stream has draws of its own, whatever the seed."""
    return np.random.default_rng([seed, plan.pattern_number, plan.repeat, stream])


def demonstrate(world: World, plan: Plan, rng: np.random.Generator) -> Demonstration:
    """The first draw of a plan that the expert carries out and that can be put into words."""
    tried: list[Performance] = []
    for performance in islice(performances(world, plan, rng), MAX_DRAWS):
        tried.append(performance)
        if not performance.fault and (found := _labelled(world, plan, tried, rng)):
            return found
    raise refusal(world.curriculum, tried)


def check_feasible(world: World) -> None:
    """Refuse a scenario with something that the expert can't do, before anything is rendered."""
    for plan in world.curriculum.samples():
        tried, failures = [], 0
        for performance in performances(world, plan, episode_rng(plan, 0)):
            tried.append(performance)
            failures += bool(performance.fault)
            if len(tried) - failures == (TRIAL_SUCCESSES if failures else 1):
                break
            if failures == TRIAL_FAILURES:
                raise refusal(world.curriculum, tried)


def performances(world: World, plan: Plan, rng: np.random.Generator) -> Iterator[Performance]:
    """The expert's try at draft after draft. The world holds the recording of the latest."""
    drafts = world.curriculum.drafts(plan, world.home_rad, rng)
    while True:
        yield perform(world, first_sound(world, drafts), rng)


def first_sound(world: World, drafts: Iterator[Draft]) -> Draft:
    """Reset the world to the next draft whose objects stand free and in view."""
    for _ in range(MAX_PLACEMENTS):
        world.reset((draft := next(drafts)).start)
        if not (fault := world.fault_in_start()):
            return draft
        body, why = fault
    raise NicoError(f"{body.name} {why}. {world.curriculum.remedy(body)}")


def perform(world: World, draft: Draft, rng: np.random.Generator) -> Performance:
    """Let the expert carry out a draft in a world that has been reset to it."""
    expert = Expert(world.embodiment, draft.start.joints_rad, world.layout, rng)
    done = Performance(draft)
    for step, seed in zip(draft.task, draft.way_seeds, strict=True):
        done.first_frames.append(world.frame)
        done.fault = perform_step(world, expert, step, seed, draft.frames)
        if done.fault:
            return done
    if len(draft.task) > 1:  # a policy's steps are found without their frames, so these must be too
        done.fault = judge(draft.task, world.curriculum.skills, world.recording().motion).reason
    return done


def refusal(curriculum: Curriculum, tried: Sequence[Performance]) -> NicoError:
    """Why a plan can't be carried out, from the draws that were tried."""
    failed = [performance for performance in tried if performance.fault]
    if len(failed) < len(tried) / 2:
        return NicoError(
            f"no sentence singles out the objects in any of {len(tried) - len(failed)} draws; "
            "allow more kinds of `references`, or put fewer objects on the table."
        )
    worst = commonest(failed)[0][0]
    step, bodies = worst.draft.task[len(worst.first_frames) - 1], worst.draft.start.bodies
    body = bodies[step.objects[0]]
    return NicoError(
        f"the robot can't {curriculum.verb(step, len(bodies))} {body.name} among "
        f"{', '.join(other.name for other in bodies)}: {worst.fault} ({len(failed)} of "
        f"{len(tried)} draws failed). {curriculum.remedy(body)}"
    )


def commonest(failed: Sequence[Performance]) -> list[tuple[Performance, int]]:
    """An example of each kind of fault, whatever its objects and numbers, and how often it came."""
    examples, counts = {}, Counter[str]()
    for performance in failed:
        names = sorted(
            (body.name for body in performance.draft.start.bodies), key=len, reverse=True
        )
        kind = re.sub("|".join([*map(re.escape, names), r"-?[\d.]+"]), "", performance.fault or "")
        examples[kind] = performance
        counts[kind] += 1
    return [(examples[kind], count) for kind, count in counts.most_common()]


def perform_step(
    world: World, expert: Expert, step: Step, seed: int, frames: int | None = None
) -> str | None:
    """Do one step, and give its fault if it has one."""
    skill, layout, first = world.curriculum.skills[step.skill], world.layout(), world.frame
    if not (moves := way_of(skill, [layout[n] for n in step.objects], step.variant, seed)):
        return "the step before left the objects where this one makes no sense"
    leaves = world.curriculum.grasps and not skill.ends_holding
    job = Job(moves=moves, object=step.objects[0], speed=step.speed, leaves=leaves, frames=frames)
    try:
        for targets_rad in expert.perform(job):
            world.step(targets_rad)
    except UnreachableError as error:
        return str(error)
    recording = world.recording()
    for angles_rad in (recording.actions_rad, recording.sensed_rad):
        if np.abs(np.diff(angles_rad, axis=0)).max() > MAX_STEP_RAD:
            return "the arm would have to move too fast"
    return step_fault(step, skill, recording.motion[first:])


def _labelled(
    world: World, plan: Plan, tried: Sequence[Performance], rng: np.random.Generator
) -> Demonstration | None:
    """The latest performance with its sentences. None if an object can't be seen or named."""
    recording, task, first_frames = world.recording(), tried[-1].draft.task, tried[-1].first_frames
    start, cameras = recording.start, world.cameras
    views = [
        View(recording.motion.layout(f), cameras["eye"].world_from_camera) for f in first_frames
    ]
    if any(world.out_of_view(view.layout, whole=False) for view in views[1:]):
        return None
    if not (wording := world.curriculum.word(plan, task, views, int(rng.integers(2**32)))):
        return None
    label = Label(
        plan=plan,
        length=len(recording),
        descriptions=wording.descriptions,
        task=wording.descriptions[rng.integers(len(wording.descriptions))],
        reserved=wording.reserved,
        steps=[
            Span(**vars(step), first_frame=first, sentences=sentences)
            for step, first, sentences in zip(task, first_frames, wording.of_steps, strict=True)
        ],
        start=start,
        cameras=cameras,
        draws=len(tried),
        first_draw=tried[0].outcomes,
    )
    return Demonstration(label, recording, views)
