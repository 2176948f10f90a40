"""An episode as an animated .blend file."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import require_new
from dataset.plumbing.writing import write_atomically
from dataset.tasks.motion import FPS
from simulator.rendering.scene import Shot
from simulator.rendering.studio import Renderer, Studio
from simulator.tabletop.filming import Filming


def export_blend(corpus: Corpus, episode: int, out: str | Path) -> None:
    """Save the scene with the episode's recorded motion, seen through the eye."""
    out, chosen = Path(out).expanduser(), corpus.episode(episode)
    if not corpus.curriculum:
        raise NicoError(f"{corpus.location} was imported, so it has no scene to export.")
    if out.suffix != ".blend":
        raise NicoError(f"{out} must end in .blend.")
    require_new(out)
    filming = Filming(corpus.curriculum)
    with Studio(filming.parts(), "cycles") as studio:
        shot = filming.shot(chosen.start, chosen.true_angles_rad, chosen.object_poses)
        shot = replace(shot, poses={**shot.poses, "room": np.eye(4)})
        write_atomically(out, studio.call(_blend_file, shot))


def _blend_file(renderer: Renderer, shot: Shot) -> bytes:
    return renderer.stage.animation_file(shot, FPS)
