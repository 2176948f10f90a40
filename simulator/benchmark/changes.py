"""Changing one thing about a problem that the expert has solved. None is a draw that won't do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dataset.tasks.motion import FPS
from dataset.tasks.sampled.references import View
from dataset.tasks.task import Start
from dataset.tasks.variation import lit, table_colour
from simulator.tabletop.attempts import as_the_expert, play
from simulator.tabletop.posing import Posed
from simulator.tabletop.problems import Problem, Shift
from simulator.tabletop.world import World

TRIES = 20
SHIFT_M, GAP_M = 0.03, 0.005
# How far past a scenario's range each draw lies. Light and table go past the open table's at least.
BEYOND, LEAST_LIGHTING, LEAST_TABLE = (0.1, 0.4), 0.6, 0.3
BEYOND_M, BEYOND_DEG = (0.002, 0.005), (1, 2)


def reworded(world: World, posed: Posed, rng: np.random.Generator) -> Problem | None:
    """With a sentence in reserved phrasings."""
    label = posed.shown.label
    if not label.reserved:
        return None
    sentence = label.reserved[rng.integers(len(label.reserved))]
    task = tuple(span.step for span in label.steps)
    asked = world.curriculum.asked(sentence, task, posed.shown.views)
    return posed.problem.with_errand(instruction=sentence, task=asked) if asked else None


def relit(world: World, posed: Posed, rng: np.random.Generator) -> Problem:
    """With the sun's direction, its strength and the sky's each beyond their ranges."""
    limit = max(world.curriculum.scenario.variation.lighting, LEAST_LIGHTING)
    levels = np.concatenate([_beyond(limit, BEYOND, count, rng) for count in (2, 1, 1)])
    return replace(posed.problem, start=replace(posed.problem.start, **lit(levels)))


def repainted(world: World, posed: Posed, rng: np.random.Generator) -> Problem:
    limit = max(world.curriculum.scenario.variation.table_colour, LEAST_TABLE)
    start = replace(posed.problem.start, table_srgb=table_colour(_beyond(limit, BEYOND, 3, rng)))
    return replace(posed.problem, start=start)


def shaken(world: World, posed: Posed, rng: np.random.Generator) -> Problem | None:
    """With the cameras shifted and turned beyond their ranges."""
    vary, problem = world.curriculum.scenario.variation, posed.problem
    for _ in range(TRIES):
        start = replace(
            problem.start,
            camera_shift_m=_beyond(vary.camera_m, BEYOND_M, 3, rng),
            camera_turn_rad=np.radians(_beyond(vary.camera_deg, BEYOND_DEG, 3, rng)),
        )
        eye = world.filming.calibration("eye", start).world_from_camera
        if _still_fair(world, problem, start, [View(v.layout, eye) for v in posed.shown.views]):
            return replace(problem, start=start)
    return None


def shifted(world: World, posed: Posed, rng: np.random.Generator) -> Problem | None:
    """With the first object beginning 3 cm off, and jumping to its place in the first second.

    The expert waits for the jump, and then does what it did.
    """
    problem, views = posed.problem, posed.shown.views
    (errand,), frame = problem.errands, int(rng.integers(1, FPS))
    number = errand.task[0].objects[0]
    solution_rad = np.vstack([[problem.start.joints_rad] * frame, errand.solution_rad])
    problem = problem.with_errand(
        solution_rad=solution_rad, frames=max(errand.frames, len(solution_rad))
    )
    for angle_rad in rng.uniform(0, 2 * np.pi, TRIES):
        by_m = SHIFT_M * np.array([np.cos(angle_rad), np.sin(angle_rad), 0])
        poses = problem.start.poses.copy()
        poses[number, :3] -= by_m
        start = replace(problem.start, poses=poses)
        others = start.layout
        own = others.pop(number)
        if all(own.gap_m(other) >= GAP_M for other in others) and _still_fair(
            world, problem, start, [View(start.layout, views[0].eye), *views[1:]]
        ):
            moved = replace(problem, start=start, shift=Shift(number, frame, by_m))
            return moved if play([world], [moved], as_the_expert)[0].success else None
    return None


def _still_fair(world: World, problem: Problem, start: Start, views: Sequence[View]) -> bool:
    """Whether all objects can be seen from another start, and the sentence names the same ones."""
    if not world.curriculum.asked(problem.instruction, problem.task, views):
        return False
    world.reset(start)
    return not world.fault_in_start() and not any(
        world.out_of_view(view.layout, whole=False) for view in views[1:]
    )


def _beyond(
    limit: float, excess: tuple[float, float], count: int, rng: np.random.Generator
) -> np.ndarray:
    """(count,): values of which the largest lies past ±limit, by an excess from a range."""
    direction = rng.uniform(-1, 1, count)
    return direction / np.abs(direction).max() * (limit + rng.uniform(*excess))
