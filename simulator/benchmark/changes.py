"""Trials in which the object moves by itself, soon after the policy's first look."""

from dataclasses import replace

import numpy as np

from dataset.tasks.motion import FPS
from simulator.tabletop.trials import Problem, Shift
from simulator.tabletop.world import World

SHIFT_M, GAP_M, TRIES = 0.03, 0.005, 40


def shifted(world: World, problem: Problem, rng: np.random.Generator) -> Problem | None:
    """The problem with its first object beginning 3 cm off, and jumping to its place within the
    first second. So it ends where the expert has solved the task.

    None if it has no room to, or if the task has several steps.
    """
    if len(problem.task) > 1:
        return None
    number, curriculum = problem.task[0].objects[0], world.curriculum
    for angle_rad in rng.uniform(0, 2 * np.pi, TRIES):
        by_m = SHIFT_M * np.array([np.cos(angle_rad), np.sin(angle_rad), 0])
        poses = problem.start.poses.copy()
        poses[number, :3] -= by_m
        world.reset(start := replace(problem.start, poses=poses))
        layout = start.layout
        if world.fault_in_start() or any(
            layout[number].gap_m(other) < GAP_M for other in layout if other is not layout[number]
        ):
            continue
        # The sentence must name the same objects before the move as after it.
        if curriculum.asked(problem.instruction, problem.task, [world.view()]):
            return replace(
                problem, start=start, shift=Shift(number, int(rng.integers(1, FPS)), by_m)
            )
    return None
