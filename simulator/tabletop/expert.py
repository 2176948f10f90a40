"""The scripted expert: it turns a skill's way into joint targets, frame by frame."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from dataset.skills.moves import Move
from dataset.tasks.layout import TABLE_HEIGHT_M, Layout
from nico_assets.embodiments import Embodiment
from simulator.tabletop.kinematics import DOWN, UnreachableError, reach_of
from simulator.tabletop.timing import Stretch, progress

CLEARANCE_M = 0.03  # between the hand's point and the highest object, on the way over them
# How far the hand rises to come clear of the object itself.
RISE_M = {"point": 0.02, "hook": 0.02, "open": 0.048, "closed": 0.015}
# The angles of the fingers and the thumb.
GRIPS_RAD = {"point": (0.0, -1.25), "hook": (-0.2, -1.25), "closed": (-0.38, -0.75)}
# The openings that fit round objects of two widths.
WIDTHS_M, FINGERS_RAD, THUMB_RAD = (0.03, 0.06), (-0.13, 0.0), (-0.22, -0.05)
HOLD_FRAMES = 6  # at the end of a step that keeps its object
STROKE_M_S = {"slow": 0.062, "fast": 0.17, None: 0.1}
CARRYING_M_S = {"slow": 0.07, "fast": 0.24, None: 0.15}


@dataclass(frozen=True)
class Job:
    """One step, as the expert is given it."""

    moves: Sequence[Move]
    object: int
    speed: str | None
    leaves: bool  # whether the hand then rises and goes home
    frames: int | None = None  # how long it must take, if that is fixed


class Expert:
    """Carries out jobs one after another. `look` gives the objects as they truly lie."""

    def __init__(
        self,
        embodiment: Embodiment,
        start_rad: np.ndarray,
        look: Callable[[], Layout],
        rng: np.random.Generator,
    ) -> None:
        self._embodiment, self._look, self._rng = embodiment, look, rng
        self._arm = slice(len(embodiment.arm))
        self._targets_rad = self._home_rad = start_rad

    def perform(self, job: Job) -> Iterator[np.ndarray]:
        """The targets for each frame. It looks again before each move that places the object."""
        layout = self._look()
        self._first_yaw_rad = _yaw_rad(layout[job.object].rotation)
        self._clear_m = TABLE_HEIGHT_M + max(thing.top_m for thing in layout) + CLEARANCE_M
        others_m = max(thing.top_m for n, thing in enumerate(layout) if n != job.object)
        self._carried_m = layout[job.object].position_m[2] + others_m + CLEARANCE_M / 2
        self._heading = _heading(job.moves)
        moves = [replace(job.moves[0], over=True), *job.moves]
        if job.leaves:
            moves.append(Move(moves[-1].hand, over=True, width_m=moves[-1].width_m))
        legs: list[list[Move]] = [[]]
        for before, move in zip([None, *moves], moves, strict=False):
            if before and _needs_a_look(before, move):
                legs.append([])
            legs[-1].append(move)
        for leg in legs:
            yield from self._plan(leg, job, goes_home=job.leaves and leg is legs[-1])
        if not job.leaves and job.frames is None:
            yield from [self._targets_rad] * HOLD_FRAMES

    def _plan(self, leg: Sequence[Move], job: Job, goes_home: bool) -> np.ndarray:
        """Targets (T, actions) for moves that follow one another without a look."""
        embodiment, arm = self._embodiment, self._arm
        tool = embodiment.tools.get(leg[0].hand)
        if tool is None:
            raise UnreachableError("this robot's hand is held still, so it can't grasp")
        reach, now_rad = reach_of(embodiment, tool), self._targets_rad
        points_m = self._points(leg, job, reach.position_m(now_rad[arm]))
        postures_rad = reach.postures(points_m[1:], DOWN + tool.lean * self._heading)
        if any(move.twist_rad or move.turn_rad is not None for move in leg):
            yaws_rad = self._yaws(leg, job, reach.yaw_rad(np.vstack([now_rad[arm], postures_rad])))
            postures_rad = reach.postures(points_m[1:], yaws_rad=yaws_rad)
        stops_rad = [now_rad]
        for move, posture_rad, moved in zip(
            leg, postures_rad, np.diff(points_m, axis=0).any(1), strict=True
        ):
            stays = not moved and move.turn_rad is None
            grip_rad = _grip_rad(move) if embodiment.hand else ()
            stops_rad.append(np.append(stops_rad[-1][arm] if stays else posture_rad, grip_rad))
        speeds_m_s = [_speed_m_s(move, job.speed) for move in leg]
        if goes_home:
            points_m = np.vstack([points_m, reach.position_m(self._home_rad[arm])])
            stops_rad.append(self._home_rad)
            speeds_m_s.append(None)
        ways_m, turns_rad = np.diff(points_m, axis=0), np.diff(stops_rad, axis=0)
        stretches = [
            Stretch(float(np.linalg.norm(way_m)), float(np.abs(turn_rad).max()), speed_m_s)
            for way_m, turn_rad, speed_m_s in zip(ways_m, turns_rad, speeds_m_s, strict=True)
        ]
        shares = progress(stretches, self._rng, job.frames)
        plan_rad = now_rad + shares @ turns_rad
        path_m = points_m[0] + shares @ ways_m
        # Close to its chest the arm can't hold the hand high, and up there a miss does no harm.
        slack_m = ((path_m[:, 2] - TABLE_HEIGHT_M - 0.04) / 2).clip(0, CLEARANCE_M)
        plan_rad[:, arm] = reach.track(path_m, plan_rad[:, arm], slack_m)
        self._targets_rad = plan_rad[-1]
        return plan_rad

    def _points(self, leg: Sequence[Move], job: Job, now_m: np.ndarray) -> np.ndarray:
        """(1 + moves, 3): where the tool is now, and where it is after each move."""
        from_object_m = now_m - self._look()[job.object].position_m
        points_m = [now_m]
        for move in leg:
            if move.to_m is not None:
                point_m, over_m = np.array(move.to_m, float), self._clear_m
            elif move.object_m is not None:
                point_m, over_m = move.object_m + from_object_m, self._carried_m + from_object_m[2]
            else:
                point_m, over_m = points_m[-1].copy(), self._clear_m
            if move.over:
                point_m[2] = max(over_m, point_m[2] + RISE_M[move.hand])
            points_m.append(point_m)
        return np.array(points_m)

    def _yaws(self, leg: Sequence[Move], job: Job, free_rad: np.ndarray) -> np.ndarray:
        """The hand's yaw after each move, given its yaw now and those that the arm prefers."""
        turned_rad = _yaw_rad(self._look()[job.object].rotation) - self._first_yaw_rad
        turned_rad = (turned_rad + np.pi) % (2 * np.pi) - np.pi
        yaws_rad = [free_rad[0]]
        for move, preferred_rad in zip(leg, free_rad[1:], strict=True):
            if move.turn_rad is not None:
                yaws_rad.append(free_rad[0] + move.turn_rad - turned_rad)
            elif move.to_m is None and move.object_m is None:
                yaws_rad.append(yaws_rad[-1])
            else:
                yaws_rad.append(preferred_rad + move.twist_rad)
        return np.array(yaws_rad[1:])


def _needs_a_look(before: Move, move: Move) -> bool:
    """Whether a move begins a leg: it places the object, or uses another part of the hand."""
    places = move.to_m is None and move.object_m is not None and not (before.over and move.over)
    return places or (before.hand != move.hand and not (before.grasps and move.grasps))


def _heading(moves: Sequence[Move]) -> np.ndarray:
    """(3,): the level direction of the first move that pushes the object, or zeros."""
    for before, move in pairwise(moves):
        if move.object_m is not None and move.to_m is not None and before.to_m is not None:
            way_m = (move.to_m - before.to_m) * [1, 1, 0]
            return way_m / max(float(np.linalg.norm(way_m)), 1e-9)
    return np.zeros(3)


def _grip_rad(move: Move) -> tuple[float, ...]:
    if move.hand == "open":
        return tuple(
            float(np.interp(move.width_m, WIDTHS_M, rad)) for rad in (FINGERS_RAD, THUMB_RAD)
        )
    return GRIPS_RAD[move.hand]


def _speed_m_s(move: Move, speed: str | None) -> float | None:
    """The steady speed of a move that takes the object along."""
    if move.object_m is None or move.turn_rad is not None:
        return None
    return (CARRYING_M_S if move.grasps else STROKE_M_S)[speed]


def _yaw_rad(rotation: np.ndarray) -> float:
    return float(np.arctan2(rotation[1, 0], rotation[0, 0]))
