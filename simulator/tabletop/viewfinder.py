"""The cameras of worlds that run side by side. One call renders a frame of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dataset.tasks.task import Start
from simulator.rendering.scene import Glance
from simulator.rendering.studio import Studio
from simulator.tabletop.filming import Filming, with_noise
from simulator.tabletop.observation import Picture


class Instant(NamedTuple):
    """One frame of one world."""

    slot: int
    start: Start
    frame: int
    joints_rad: np.ndarray  # of every joint that moves
    object_poses: np.ndarray


class Viewfinder:
    def __init__(self, filming: Filming, studio: Studio) -> None:
        self._filming, self.studio = filming, studio
        self._starts: dict[tuple[int, str], Start] = {}  # that the studio's views are set up for

    def look(self, instants: Sequence[Instant], camera: str) -> list[Picture]:
        """For worlds in different slots."""
        filming, scenario = self._filming, self._filming.curriculum.scenario
        moving = filming.moving_poses(
            [own.start for own in instants],
            np.array([own.joints_rad for own in instants]),
            [own.object_poses for own in instants],
        )
        glances = []
        for own, poses in zip(instants, moving, strict=True):
            view, shot = (own.slot, camera), None
            if self._starts.get(view) is not own.start:
                first = own.start, own.joints_rad[None], own.object_poses[None]
                shot = filming.shot(*first, camera, labelled=scenario.camera.depth)
                self._starts[view] = own.start
            glances.append(Glance(view, poses, shot))
        pictures = []
        for own, footage in zip(instants, self.studio.glance(glances), strict=True):
            rgb, depth_m = footage.rgb, footage.depth_m
            if deviation := scenario.variation.pixel_noise:
                number = scenario.camera.names.index(camera)
                rng = np.random.default_rng([own.start.noise_seed, own.frame, number])
                rgb = with_noise(rgb, deviation, rng)
            pictures.append(Picture(rgb[0], None if depth_m is None else depth_m[0]))
        return pictures
