"""An episode as an animated .blend file."""

from pathlib import Path

import numpy as np

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import require_new
from dataset.plumbing.writing import write_atomically
from dataset.tasks.listed.scenario import FPS
from simulator.rendering.scene import Shot
from simulator.rendering.studio import Renderer, Studio
from simulator.tabletop.demonstration import demonstrate
from simulator.tabletop.expert import solve_postures
from simulator.tabletop.filming import body_poses, scene_parts, shot_of
from simulator.tabletop.world import World


def export_blend(corpus: Corpus, episode: int, out: str | Path) -> None:
    """Save the scene with the episode's recorded motion, seen through the eye."""
    out, chosen, scenario = Path(out).expanduser(), corpus.episode(episode), corpus.scenario
    if not scenario:
        raise NicoError(f"{corpus.location} was imported, so it has no scene to export.")
    if out.suffix != ".blend":
        raise NicoError(f"{out} must end in .blend.")
    require_new(out)
    with Studio(scene_parts(scenario), "cycles") as studio:
        # The light and camera of an episode are not stored. They follow from its seed.
        postures = solve_postures(scenario.on_table)
        again = demonstrate(World(scenario), postures, chosen.label, corpus.manifest.seed or 0)[0]
        noisy = scenario.variation.joint_noise_rad > 0
        poses = body_poses(
            again.start, again.joints_rad if noisy else chosen.joints, chosen.object_poses
        )
        shot = shot_of(scenario, again.start, poses | {"room": np.eye(4)})
        write_atomically(out, studio.call(_blend_file, shot))


def _blend_file(renderer: Renderer, shot: Shot) -> bytes:
    return renderer.stage.animation_file(shot, FPS)
