"""Drawing all of an episode's start but its objects."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dataset.tasks.layout import TABLE_SRGB, Thing
from dataset.tasks.sections import Variation
from dataset.tasks.task import Start

HOME_NOISE_RAD = 0.02
TOWARDS_SUN, SUN, SKY = (0.25, 0.35, 1.0), 0.6, 0.42


def draw_start(
    vary: Variation, layout: Sequence[Thing], home_rad: np.ndarray, rng: np.random.Generator
) -> Start:
    """Corpora of version 1 don't store these draws, and depend on their order to recover them."""

    def spread(limit: float, *shape: int) -> np.ndarray:
        return limit * rng.uniform(-1, 1, shape)

    return Start(
        bodies=tuple(thing.body for thing in layout),
        poses=np.array([thing.pose for thing in layout]),
        joints_rad=home_rad + spread(HOME_NOISE_RAD, len(home_rad)),
        **lit(spread(vary.lighting, 4)),
        table_srgb=table_colour(spread(vary.table_colour, 3)),
        camera_shift_m=spread(vary.camera_m, 3),
        camera_turn_rad=spread(np.radians(vary.camera_deg), 3),
        noise_seed=int(rng.integers(2**63)),
    )


def lit(levels: np.ndarray) -> dict[str, Any]:
    """A start's light, from four draws on the scale of `lighting`."""
    return {
        "towards_sun": tuple((TOWARDS_SUN + np.append(0.8 * levels[:2], 0)).tolist()),
        "sun": float(SUN * (1 + 0.6 * levels[2])),
        "sky": float(SKY * (1 + 0.6 * levels[3])),
    }


def table_colour(levels: np.ndarray) -> tuple[float, ...]:
    """From three draws on the scale of `table_colour`."""
    return tuple((TABLE_SRGB + 0.4 * levels).clip(0, 1).tolist())
