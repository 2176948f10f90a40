"""The scripted expert: reach over an object, come down beside it, move it, and let go."""

from collections.abc import Mapping, Sequence

import numpy as np

from dataset.tasks.judge import slide_direction
from dataset.tasks.listed.patterns import Pattern
from dataset.tasks.listed.scenario import EPISODE_FRAMES, FPS
from simulator.tabletop.kinematics import fingertip, solve, track
from simulator.tabletop.start import HOME_RAD, PLACES_M, TABLE_HEIGHT_M, Shape, Start

Postures = Mapping[tuple[str, int], np.ndarray]  # for a verb and place: via angles (4, 5)

STROKE_M_S = {"slow": 0.062, "fast": 0.135}
DISTANCE_M = (0.05, 0.07)
HAND_RADIUS_M = 0.008
GAP_M = 0.02  # between hand and object before the stroke
CLEARANCE_M = 0.028  # between hand and objects on the way there
# The fingers lean away from the robot to push, and hang straight down to pull.
POINTING = {"push": (0, -0.05, -1), "pull": (0, -0.03, -1), "slide": (0, -0.05, -1)}


def solve_postures(count: int) -> Postures:
    """ikpy's postures at the via points of each action, for cubes at their usual places."""
    postures = {}
    for verb, pointing in POINTING.items():
        for place, position_m in enumerate(PLACES_M[count]):
            vias = _via_points(position_m, _heading(verb, place, count), 0.02, 0.06, 0.04, 0.04)
            solved = [HOME_RAD]
            for via in vias:
                solved.append(solve(via, np.array(pointing), solved[-1]))
            postures[verb, place] = np.array(solved[1:])
    return postures


def plan_motion(
    pattern: Pattern,
    start: Start,
    shapes: Sequence[Shape],
    postures: Postures,
    rng: np.random.Generator,
) -> np.ndarray:
    """Commanded angles (T + 1, 5), from the starting ones on, with via points and timing drawn."""
    heading = _heading(pattern.verb, pattern.target, len(shapes))
    shape, yaw = shapes[pattern.target], start.yaws_rad[pattern.target]
    along = heading @ np.array([[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]])
    vias = _via_points(
        start.positions_m[pattern.target],
        heading,
        radius_m=-(shape.vertices_m[:, :2] @ along).min(),
        distance_m=rng.uniform(*DISTANCE_M),
        height_m=2 * shape.half_size_m[2],
        tallest_m=2 * max(other.half_size_m[2] for other in shapes),
    )
    vias += rng.uniform(-1, 1, vias.shape) * np.array([0.004, 0.001, 0.001, 0.004])[:, None]
    frames = EPISODE_FRAMES[pattern.speed]
    stroke_s = np.linalg.norm(vias[2] - vias[1]) / STROKE_M_S[pattern.speed]
    stroke = stroke_s * rng.uniform(0.95, 1.05) * FPS / frames
    begin = 0.47 + rng.uniform(-0.01, 0.01)
    time = np.arange(frames + 1) / frames
    progress = np.column_stack(
        [
            _ease(time / (begin - rng.uniform(0.13, 0.16))),
            _ease((time - begin + 0.2) / 0.2),
            _cruise((time - begin) / stroke),
            _ease((time - 1) / (1 - begin - stroke) + 1),
        ]
    )

    def blend(first: np.ndarray, points: np.ndarray) -> np.ndarray:
        return first + progress @ np.diff(points, axis=0, prepend=first[None])

    near_rad = blend(start.joints_rad, postures[pattern.verb, pattern.target])
    home_m = fingertip(start.joints_rad)[0]
    return track(blend(home_m, vias), near_rad)


def _heading(verb: str, place: int, count: int) -> np.ndarray:
    return np.array(
        {"push": (1, 0), "pull": (-1, 0), "slide": (0, slide_direction(place, count))}[verb]
    )


def _via_points(
    position_m: np.ndarray,
    heading: np.ndarray,
    radius_m: float,
    distance_m: float,
    height_m: float,
    tallest_m: float,
) -> np.ndarray:
    """Fingertip positions (4, 3): above the stroke's start, its start, its end, and clear of it."""
    touch = -radius_m - HAND_RADIUS_M
    low = np.clip(0.35 * height_m, 0.012, 0.02)
    along = np.array([touch - GAP_M, touch - GAP_M, touch + distance_m, touch + distance_m - 0.012])
    up = np.array([tallest_m + CLEARANCE_M, low, low, low + 0.012])
    return np.column_stack([position_m + np.outer(along, heading), TABLE_HEIGHT_M + up])


def _ease(time: np.ndarray) -> np.ndarray:
    time = time.clip(0, 1)
    return time * time * (3 - 2 * time)


def _cruise(time: np.ndarray, ramp: float = 0.12) -> np.ndarray:
    """From 0 to 1 at a steady speed, with a short ramp at each end."""
    time = time.clip(0, 1)
    corners = (time - np.array([[0], [ramp], [1 - ramp]])).clip(0) ** 2
    return (corners[0] - corners[1] - corners[2]) / (2 * ramp * (1 - ramp))
