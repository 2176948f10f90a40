"""How far an attempt has come, for a reward that needn't wait until the end."""

import numpy as np

from dataset.tasks.layout import Thing
from dataset.tasks.motion import HAND, PARTIES
from simulator.tabletop.attempts import Attempt

REACHING = 0.3  # the share of a step that bringing the hand to its object earns
REACH_M, NEAR_SHARE, SLACK_M = 0.1, 0.3, 0.005


class Progress:
    """From 0 to 1 over a problem. It goes by where the expert left each step's object.

    So it serves any skill, and is no judge: a policy may pass by another way.
    """

    def __init__(self, attempt: Attempt) -> None:
        self._attempt, self._world = attempt, attempt.world
        errands = attempt.problem.errands
        self._steps = [
            (step.objects[0], goal, errand)
            for errand in errands
            for step, goal in zip(errand.task, errand.goals, strict=True)
        ]
        self._begin(0)

    def __call__(self) -> float:
        number, goal, errand = self._steps[self._done]
        world = self._world
        self._touched |= bool(world.physics.contacts[HAND, len(PARTIES) + number])
        left = min(max(self._gap_m(number, goal) - SLACK_M, 0) / self._first_gap_m, 1)
        arrived = self._touched and left < NEAR_SHARE
        if self._done + 1 < len(self._steps):
            in_one_errand = self._steps[self._done + 1][2] is errand
            if arrived if in_one_errand else self._attempt.errand is not errand:
                self._begin(self._done + 1)
                return self()
        way_m = world.hand.poses(world.sensed_rad)[:3] - world.physics.object_poses[number, :3]
        reached = 1 if self._touched else 1 - np.tanh(np.linalg.norm(way_m) / REACH_M)
        share = REACHING * reached + (1 - REACHING) * self._touched * (1 - left)
        return float((self._done + share) / len(self._steps))

    def _begin(self, done: int) -> None:
        self._done, self._touched = done, False
        self._first_gap_m = max(self._gap_m(*self._steps[done][:2]), SLACK_M)

    def _gap_m(self, number: int, goal: np.ndarray) -> float:
        """How far an object is from a pose. A turn counts by its corners, unless it is round."""
        now = self._world.layout()[number]
        wanted = Thing(now.body, goal)
        if now.solid.round:
            tilt_m = now.solid.radius_m * np.linalg.norm((now.rotation - wanted.rotation)[:, 2])
            return float(np.linalg.norm(now.position_m - wanted.position_m) + tilt_m)
        return float(np.linalg.norm(now.corners_m - wanted.corners_m, axis=1).mean())
