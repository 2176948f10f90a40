"""The expert's episodes, kept only when the judge agrees with their labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.tasks.judge import judge
from dataset.tasks.listed.patterns import Pattern
from dataset.tasks.listed.scenario import MAX_STEP_RAD
from dataset.tasks.listed.splits import Label
from simulator.tabletop.expert import Postures, plan_motion
from simulator.tabletop.kinematics import UnreachableError
from simulator.tabletop.world import Recording, World, rollout

MAX_DRAWS = 60
TRIAL_SUCCESSES, TRIAL_FAILURES = 3, 14  # a trial ends at whichever it reaches first


def demonstrate(world: World, postures: Postures, label: Label, seed: int) -> tuple[Recording, int]:
    """The episode for a label, and how many draws were rejected before it."""
    faults: list[str] = []
    for outcome in islice(_draws(world, postures, label, seed), MAX_DRAWS):
        if isinstance(outcome, Recording):
            return outcome, len(faults)
        faults.append(outcome)
    raise _refusal(label, faults, MAX_DRAWS)


def check_feasible(world: World, postures: Postures, labels: Sequence[Label]) -> None:
    """Try each shape at each place with each verb, beside its largest neighbours, unrendered."""
    objects = world.scenario.objects
    trials = {}
    for label in sorted(labels, key=lambda x: sum(objects[o].size_m for o in _action(x).objects)):
        action = _action(label)
        outlying = world.scenario.split.kind == "positions" and label.fold == 0
        trials[world.physics.form[action.meaning.object], action.target, action.verb, outlying] = (
            label
        )
    for label in trials.values():
        faults, draws = [], enumerate(_draws(world, postures, label, seed=0), 1)
        for count, outcome in draws:
            if isinstance(outcome, str):
                faults.append(outcome)
            if count - len(faults) == TRIAL_SUCCESSES:
                break
            if len(faults) == TRIAL_FAILURES:
                raise _refusal(label, faults, count)


def _draws(world: World, postures: Postures, label: Label, seed: int) -> Iterator[Recording | str]:
    """Draw after draw of one episode: its recording, or why it was rejected."""
    pattern = _action(label)
    rng = np.random.default_rng([seed, label.pattern, label.repeat, 1])
    shapes = [world.physics.shapes[name] for name in pattern.objects]
    while True:
        start = world.reset(pattern.objects, rng, tested=label.fold == 0)
        try:
            plan_rad = plan_motion(pattern, start, shapes, postures, rng)
        except UnreachableError:
            yield "it is out of the hand's reach"
            continue
        yield _checked(world, pattern, plan_rad)


def _checked(world: World, pattern: Pattern, plan_rad: np.ndarray) -> Recording | str:
    recording = rollout(world, lambda seen: plan_rad[seen.frame + 1], frames=len(plan_rad) - 1)
    steps = (np.abs(np.diff(angles, axis=0)).max() for angles in (plan_rad, recording.sensed_rad))
    if max(steps) > MAX_STEP_RAD:
        return "the arm would have to move too fast to reach it"
    if recording.collided:
        return "the arm or the object runs into something"
    verdict = judge(recording.object_poses)
    if not verdict.confirms(pattern):
        return "another object is disturbed" if verdict.disturbed else "it topples, rolls or strays"
    return recording


def _action(label: Label) -> Pattern:
    assert label.action
    return label.action


def _refusal(label: Label, faults: list[str], draws: int) -> NicoError:
    pattern = _action(label)
    return NicoError(
        f"objects.{pattern.meaning.object}: the robot can't {pattern.verb} it in the arrangement "
        f"{', '.join(pattern.objects)}: {Counter(faults).most_common(1)[0][0]} ({len(faults)} of "
        f"{draws} draws failed). Check its size_m and shape, and variation.placement_m."
    )
