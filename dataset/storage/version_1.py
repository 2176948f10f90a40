"""What a corpus of format version 1 doesn't store, recovered from its seed."""

from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from dataset.tasks.layout import rotations
from dataset.tasks.listed.curriculum import ListedCurriculum
from dataset.tasks.task import Start

if TYPE_CHECKING:
    from dataset.episode import Episode

HOME_RAD = np.array([-0.3, 0.05, 0.72, 1.55, 1.0])
EXPERT_DRAWS = (
    16  # random numbers that its expert took after each start that stood free and in view
)
MAX_DRAWS, MAX_PLACEMENTS = 60, 600


def recover_start(episode: "Episode", curriculum: ListedCurriculum) -> Start | None:
    """The start among those drawn from the episode's seed that its first frame shows.

    Which draws were rejected depended on that release's physics. So every place in the stream of
    random numbers at which a start can have begun is tried, earliest first.
    """
    plan, count = episode.plan, len(episode.objects)
    outlying = curriculum.scenario.split.kind == "positions" and plan.fold == 0
    start_draws = (6 if outlying else 3) * count + 19
    skips = {
        (rejected + misplaced) * start_draws + rejected * EXPERT_DRAWS
        for rejected, misplaced in product(range(MAX_DRAWS), range(MAX_PLACEMENTS))
    }
    seed = [episode.corpus.manifest.seed or 0, plan.pattern_number, plan.repeat, 1]
    poses, sensed_rad = episode.object_poses[0], episode.joints[0]
    for skip in sorted(skips):
        start = curriculum.draw(
            plan, HOME_RAD, np.random.Generator(np.random.PCG64(seed).advance(skip))
        )
        noise_rad = sensor_noise_rad(start, curriculum.scenario.variation.joint_noise_rad, 1)[0]
        if (
            np.allclose(start.poses[:, :2], poses[:, :2], rtol=0, atol=1e-6)
            and np.allclose(rotations(start.poses), rotations(poses), rtol=0, atol=1e-5)
            and np.allclose(start.joints_rad + noise_rad, sensed_rad, rtol=0, atol=1e-6)
        ):
            return start
    return None


def sensor_noise_rad(start: Start, deviation_rad: float, frames: int) -> np.ndarray:
    """(T, 5): what was added to the true angles."""
    return np.random.default_rng(start.noise_seed).normal(0, deviation_rad, (frames, len(HOME_RAD)))
