"""Drawing all of an episode's start but its objects."""

from collections.abc import Sequence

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
        towards_sun=tuple((TOWARDS_SUN + np.append(spread(0.8 * vary.lighting, 2), 0)).tolist()),
        sun=float(SUN * (1 + spread(0.6 * vary.lighting))),
        sky=float(SKY * (1 + spread(0.6 * vary.lighting))),
        table_srgb=tuple((TABLE_SRGB + spread(0.4 * vary.table_colour, 3)).tolist()),
        camera_shift_m=spread(vary.camera_m, 3),
        camera_turn_rad=spread(np.radians(vary.camera_deg), 3),
        noise_seed=int(rng.integers(2**63)),
    )
