"""The world that experts and policies act in. It records all that happens in it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, partial

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.storage.labels import Calibration
from dataset.tasks.curriculum import Curriculum
from dataset.tasks.layout import Body, Layout, Thing, lay_out
from dataset.tasks.motion import PARTIES, TABLE, Motion
from dataset.tasks.sampled.references import View
from dataset.tasks.task import Start
from nico_assets.hand import Hand
from simulator.rendering.scene import Footage, Shot
from simulator.rendering.studio import RendererName, Studio
from simulator.tabletop.filming import Filming
from simulator.tabletop.observation import Observation, Picture
from simulator.tabletop.physics import Physics
from simulator.tabletop.viewfinder import Instant, Viewfinder


@dataclass(frozen=True)
class Recording:
    """Each frame as it was before that frame's action."""

    start: Start
    joints_rad: np.ndarray  # (T, J): every joint that moves, as it was
    sensed_rad: np.ndarray  # (T, actions), as the sensors gave them
    actions_rad: np.ndarray  # (T, actions)
    object_poses: np.ndarray  # (T, K, 7)
    contacts: np.ndarray  # (T, 4 + K, 4 + K)

    def __len__(self) -> int:
        return len(self.actions_rad)

    def __getitem__(self, frames: slice) -> "Recording":
        """Some of its frames, with a start that has the objects as they then lay."""
        parts = [getattr(self, own.name)[frames] for own in fields(self)[1:]]
        return Recording(replace(self.start, poses=self.object_poses[frames][0]), *parts)

    @property
    def motion(self) -> Motion:
        return Motion(self.start.bodies, self.object_poses, self.contacts)


class World:
    """A curriculum's physics and, given a viewfinder, its cameras' views.

    Worlds that share a viewfinder each have a slot of their own.
    """

    def __init__(
        self, curriculum: Curriculum, viewfinder: Viewfinder | None = None, slot: int = 0
    ) -> None:
        self.curriculum, self.filming = curriculum, Filming(curriculum)
        self._viewfinder, self.slot, self.embodiment = viewfinder, slot, self.filming.embodiment
        self.physics, self._vary = Physics(self.embodiment), curriculum.scenario.variation

    @cached_property
    def hand(self) -> Hand:
        return Hand(self.embodiment)

    @property
    def viewfinder(self) -> Viewfinder:
        if self._viewfinder is None:
            raise NicoError("this world was made without a renderer, so it has no images.")
        return self._viewfinder

    @property
    def cameras(self) -> dict[str, Calibration]:
        self._cameras: dict[str, Calibration] = self._cameras or self.filming.calibrations(
            self.start
        )
        return self._cameras

    @property
    def instant(self) -> Instant:
        joints_rad, _, poses, _ = self._now
        return Instant(self.slot, self.start, self.frame, joints_rad, poses)

    @property
    def sensed_rad(self) -> np.ndarray:
        return self._now[1].copy()

    @property
    def targets_rad(self) -> np.ndarray:
        """What the motors were last told."""
        return self._rows[-1][-1] if self._rows else self.start.joints_rad

    @property
    def home_rad(self) -> np.ndarray:
        return np.array(self.embodiment.home_rad)

    @property
    def frame(self) -> int:
        return len(self._rows)

    def reset(self, start: Start) -> None:
        self.start, self._noise = start, np.random.default_rng(start.noise_seed)
        self._rows: list[tuple[np.ndarray, ...]] = []
        self._cameras = {}
        self.physics.reset(start)
        self._sense()

    def observe(self, instruction: str) -> Observation:
        return observe([self], [instruction], [self.frame])[0]

    def image_in(self, recording: Recording, frame: int) -> np.ndarray:
        """What the eye saw in a frame of a recording."""
        poses = recording.joints_rad[frame], recording.object_poses[frame]
        return self.viewfinder.look([Instant(self.slot, recording.start, frame, *poses)], "eye")[
            0
        ].rgb

    def move(self, place: int, by_m: np.ndarray) -> None:
        """Make an object jump by (3,)."""
        self.physics.move(place, by_m)
        self._sense()

    def step(self, targets_rad: np.ndarray) -> None:
        """Command the motors for a frame. The array is kept, so it must not be changed later."""
        self._rows.append((*self._now, targets_rad))
        self.physics.step(targets_rad)
        self._sense()

    def rest(self, until: int) -> None:
        """Hold the motors until a frame, or only for as long as anything still moves."""
        settled = False
        while not settled and self.frame < until:
            settled = self.physics.at_rest and self.frame > 0
            self.step(self.targets_rad)

    def recording(self) -> Recording:
        joints, sensed, poses, contacts, actions = map(np.array, zip(*self._rows, strict=True))
        return Recording(
            start=self.start,
            joints_rad=joints,
            sensed_rad=sensed,
            actions_rad=actions,
            object_poses=poses.astype(np.float32).astype(float),  # judged as they will be stored
            contacts=contacts,
        )

    def layout(self) -> list[Thing]:
        """The objects as they truly lie, which only the expert may know."""
        return lay_out(self.start.bodies, self.physics.object_poses)

    def view(self) -> View:
        """The table as it lies, for telling what a sentence names."""
        return View(self.layout(), self.cameras["eye"].world_from_camera)

    def render(self, shot: Shot) -> Footage:
        return self.viewfinder.studio.render(shot)

    def fault_in_start(self) -> tuple[Body, str] | None:
        """An object that won't do, and why. Each must stand free and be seen whole."""
        layout = self.start.layout
        if thing := self.out_of_view(layout, whole=True):
            return thing.body, "can't be seen whole by the eye"
        eye_m = self.filming.camera("eye", self.start).world_from_camera[:3, 3]
        for place, thing in enumerate(layout):
            if not self.physics.in_line_of_sight(eye_m, place):
                return thing.body, "can't be seen behind the arm or another object"
        if np.delete(self.physics.contacts[len(PARTIES) :], TABLE, axis=1).any():
            largest = max(layout, key=lambda thing: thing.solid.radius_m)
            return largest.body, "has no room beside the others"
        return None

    def out_of_view(self, layout: Layout, *, whole: bool) -> Thing | None:
        """An object whose middle, or any part of which, lies outside the eye's picture."""
        camera = self.filming.camera("eye", self.start)
        eye, half_width = camera.world_from_camera, np.tan(camera.field_of_view_rad / 2)
        half_view = half_width * np.array([1, camera.height / camera.width])
        for thing in layout:
            points_m = thing.corners_m if whole else thing.position_m[None]
            local_m = (points_m - eye[:3, 3]) @ eye[:3, :3]
            if (np.abs(local_m[:, 1:]) > local_m[:, :1] * half_view).any():
                return thing
        return None

    def _sense(self) -> None:
        physics = self.physics
        joints_rad = physics.joints_rad
        sensed_rad = joints_rad @ self.embodiment.sensing
        if self._vary.joint_noise_rad:
            sensed_rad += self._noise.normal(0, self._vary.joint_noise_rad, len(sensed_rad))
        self._now = joints_rad, sensed_rad, physics.object_poses, physics.contacts


def observe(
    worlds: Sequence[World], instructions: Sequence[str], frames: Sequence[int]
) -> list[Observation]:
    """What each world's robot has now. To read one's picture renders that camera for them all."""
    instants = [world.instant for world in worlds]
    pictures = cache(lambda camera: worlds[0].viewfinder.look(instants, camera))

    def look(row: int, camera: str) -> Picture:
        return pictures(camera)[row]

    return [
        Observation(text, frame, w.sensed_rad, w.cameras, w.slot, partial(look, row), w.hand)
        for row, (w, text, frame) in enumerate(zip(worlds, instructions, frames, strict=True))
    ]


@contextmanager
def open_worlds(
    curriculum: Curriculum, count: int, renderer: RendererName = "raster"
) -> Iterator[list[World]]:
    """Worlds with images, which share one Blender process."""
    filming = Filming(curriculum)
    with Studio(filming.parts(), renderer) as studio:
        viewfinder = Viewfinder(filming, studio)
        yield [World(curriculum, viewfinder, slot) for slot in range(count)]


@contextmanager
def open_world(curriculum: Curriculum, renderer: RendererName = "raster") -> Iterator[World]:
    with open_worlds(curriculum, 1, renderer) as (world,):
        yield world
