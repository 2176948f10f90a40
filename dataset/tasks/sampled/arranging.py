"""Laying objects out at random, so that the hand has room for each step of a task."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dataset.skills.moves import Move
from dataset.skills.skill import Skill, way_of
from dataset.tasks.layout import Body, Layout, Thing, standing_pose
from dataset.tasks.sampled.scenario import OpenScenario
from dataset.tasks.solids import Solid
from dataset.tasks.task import Step, Task

SPACING_M = 0.012  # between the circles round two objects
# The hand's radius, seen from above.
HAND_M = {"point": 0.028, "hook": 0.028, "open": 0.05, "closed": 0.04}
TALL_M = 0.012  # more, beside an object that reaches up to the palm
OVERHANG_M = 0.015  # how far outside the region an object may be taken hold of or put down
CANDIDATES, TRIES = 200, 12
Discs = np.ndarray  # (N, 3): x, y and radius


class Arranger:
    def __init__(self, scenario: OpenScenario, skills: Mapping[str, Skill]) -> None:
        self._skills, self._turn_rad = skills, np.radians(scenario.variation.rotation_deg)
        self.region_m = np.array([scenario.region_m.x, scenario.region_m.y]).T  # low and high

    def arrange(
        self,
        bodies: Sequence[Body],
        task: Task,
        way_seeds: Sequence[int],
        first_m: np.ndarray,
        rng: np.random.Generator,
    ) -> list[Thing] | None:
        """The bodies laid out, with the first step's object at `first_m`. None if they didn't fit.

        Each step's objects come in when it does, and the bystanders last, wherever room is left.
        """
        first = task[0].objects[0]
        start = {first: self._thing(bodies[first], first_m, rng)}
        now, taken = dict(start), _disc(start[first])
        for step, seed in zip(task, way_seeds, strict=True):
            newcomers = [number for number in step.objects if number not in start]
            for _ in range(TRIES if newcomers else 1):
                placed = self._scatter({n: bodies[n] for n in newcomers}, taken, rng)
                if placed is not None and (found := self._foresee(step, seed, now | placed)):
                    break
            else:
                return None
            start |= placed
            now |= placed | {step.objects[0]: found[0]}
            taken = np.vstack([taken, found[1], *map(_disc, placed.values())])
        rest = self._scatter({n: b for n, b in enumerate(bodies) if n not in start}, taken, rng)
        return None if rest is None else [(start | rest)[n] for n in range(len(bodies))]

    def scatter(self, bodies: Sequence[Body], rng: np.random.Generator) -> list[Thing] | None:
        """The bodies laid out for no task."""
        placed = self._scatter(dict(enumerate(bodies)), np.empty((0, 3)), rng)
        return None if placed is None else [placed[number] for number in range(len(bodies))]

    def after(self, step: Step, layout: Layout) -> list[Thing] | None:
        """The layout that a step should leave, or None if there is no room for it."""
        if not (found := self._foresee(step, 0, dict(enumerate(layout)))):
            return None
        return [found[0] if n == step.objects[0] else thing for n, thing in enumerate(layout)]

    def _foresee(
        self, step: Step, seed: int, things: Mapping[int, Thing]
    ) -> tuple[Thing, Discs] | None:
        """Where a step leaves its object, and what the hand and the object sweep on the way."""
        own = [things[number] for number in step.objects]
        others = [thing for number, thing in things.items() if number not in step.objects]
        if not all(thing.standing and self._within(thing.position_m) for thing in own):
            return None
        if not (moves := way_of(self._skills[step.skill], own, step.variant, seed)):
            return None
        if not all(
            self._within(m.object_m) for m in moves if _carries(m) and m.object_m is not None
        ):
            return None
        end_m, swept = _sweep(own[0], moves)
        if not all(_clear(other.solid, other.position_m[None, :2], swept)[0] for other in others):
            return None
        shift = np.append(end_m - own[0].position_m, np.zeros(4))
        return replace(own[0], pose=own[0].pose + shift), swept

    def _scatter(
        self, bodies: Mapping[int, Body], taken: Discs, rng: np.random.Generator
    ) -> dict[int, Thing] | None:
        placed = {}
        for number, body in sorted(bodies.items(), key=lambda pair: -pair[1].solid.radius_m):
            candidates_m = rng.uniform(self.region_m[0], self.region_m[1], (CANDIDATES, 2))
            if not (free := _clear(body.solid, candidates_m, taken)).any():
                return None
            placed[number] = self._thing(body, candidates_m[free.argmax()], rng)
            taken = np.vstack([taken, _disc(placed[number])])
        return placed

    def _thing(self, body: Body, position_m: np.ndarray, rng: np.random.Generator) -> Thing:
        return Thing(
            body, standing_pose(body.solid, position_m, self._turn_rad * rng.uniform(-1, 1))
        )

    def _within(self, position_m: np.ndarray) -> bool:
        beyond_m = np.abs(position_m[:2] - position_m[:2].clip(*self.region_m))
        return bool(beyond_m.max() <= OVERHANG_M)


def _carries(move: Move) -> bool:
    return move.hand == "closed"


def _sweep(thing: Thing, moves: Sequence[Move]) -> tuple[np.ndarray, Discs]:
    """The object's last place (3,), and discs that cover the low part of the way."""
    hand_m = object_m = thing.position_m
    discs, high = [], True
    for move in moves:
        hand_before_m, object_before_m = hand_m, object_m
        object_m = object_m if move.object_m is None else move.object_m
        hand_m = hand_m + object_m - object_before_m if move.to_m is None else move.to_m
        if not move.over:
            shares = np.ones((1, 1)) if high else np.linspace(0.25, 1, 4)[:, None]
            for begin_m, end_m, radius_m in (
                (hand_before_m, hand_m, HAND_M[move.hand]),
                (object_before_m, object_m, thing.solid.radius_m + SPACING_M),
            ):
                points_m = begin_m + shares * (end_m - begin_m)
                points_m[:, 2] = radius_m
                discs.append(points_m)
        high = move.over
    return object_m, np.vstack([*discs, _disc(thing)])


def _disc(thing: Thing) -> Discs:
    return np.array([[*thing.position_m[:2], thing.solid.radius_m + SPACING_M]])


def _clear(solid: Solid, positions_m: np.ndarray, discs: Discs) -> np.ndarray:
    """(P,): whether a solid at each position (P, 2) lies outside all discs."""
    needed_m = discs[:, 2] + solid.radius_m + (TALL_M if solid.tall else 0)
    distances_m = np.linalg.norm(positions_m[:, None] - discs[:, :2], axis=2)
    return (distances_m >= needed_m).all(1)
