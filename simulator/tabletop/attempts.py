"""Problems under way. Scoring and Gymnasium both step through these."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from simulator.tabletop.actions import Done, chunk_of
from simulator.tabletop.observation import Observation, Picture
from simulator.tabletop.problems import Errand, Problem
from simulator.tabletop.trials import Trial
from simulator.tabletop.world import World, observe


class Attempt:
    """Give it an answer whenever it is `waiting`, and step it until it has a `trial`."""

    def __init__(self, world: World, problem: Problem) -> None:
        self.world, self.problem = world, problem
        self.trial: Trial | None = None
        self._first_frames = [0]
        self._answered: deque[np.ndarray | Done] = deque()
        world.reset(problem.start)

    @property
    def errand(self) -> Errand:
        return self.problem.errands[len(self._first_frames) - 1]

    @property
    def frame(self) -> int:
        """Since the errand began."""
        return self.world.frame - self._first_frames[-1]

    @property
    def waiting(self) -> bool:
        return not self._answered

    def take(self, answer: Any) -> None:
        """An action, a chunk of them, or `Done`."""
        if isinstance(answer, Done):
            self._answered.append(answer)
        else:
            self._answered.extend(chunk_of(answer, len(self.world.home_rad), self.world.hand))

    def step(self) -> None:
        world, action = self.world, self._answered.popleft()
        if isinstance(action, Done):
            world.rest(self._first_frames[-1] + self.errand.frames)
            return self._end_errand(action)
        if len(action) != len(world.targets_rad):
            action = world.hand.angles_rad(action, world.targets_rad)
        world.step(action)
        if (shift := self.problem.shift) and shift.frame == world.frame:
            world.move(shift.object, shift.by_m)
        if self.frame >= self.errand.frames:
            self._end_errand(None)

    def _end_errand(self, done: Done | None) -> None:
        world, first_frames = self.world, tuple(self._first_frames)
        trial = Trial(world.curriculum, self.problem, world.recording(), first_frames, done)
        self._answered.clear()
        if trial.verdict.success and len(first_frames) < len(self.problem.errands):
            self._first_frames.append(world.frame)
        else:
            self.trial = trial


Answerer = Callable[[Sequence[Attempt]], None]
"""Has each of some waiting attempts take an answer."""


def play(worlds: Sequence[World], problems: Sequence[Problem], answer: Answerer) -> list[Trial]:
    """Try problems side by side, in as many worlds."""
    attempts = list(map(Attempt, worlds, problems))
    while live := [attempt for attempt in attempts if not attempt.trial]:
        if waiting := [attempt for attempt in live if attempt.waiting]:
            answer(waiting)
        for attempt in live:
            attempt.step()
    return [attempt.trial for attempt in attempts if attempt.trial]


def as_the_expert(attempts: Sequence[Attempt]) -> None:
    for attempt in attempts:
        attempt.take(Done() if attempt.frame else attempt.errand.solution_rad)


def observations(attempts: Sequence[Attempt]) -> list[Observation]:
    seen = observe(
        [attempt.world for attempt in attempts],
        [attempt.errand.instruction for attempt in attempts],
        [attempt.frame for attempt in attempts],
    )
    return [
        replace(own, _look=cache(partial(_blank, attempt.world))) if attempt.problem.blind else own
        for own, attempt in zip(seen, attempts, strict=True)
    ]


def _blank(world: World, camera: str) -> Picture:
    cameras = world.curriculum.scenario.camera
    size = cameras.height, cameras.width
    return Picture(np.zeros((*size, 3), np.uint8), np.zeros(size, "f4") if cameras.depth else None)
