"""The world that experts and policies act in. It records all that happens in it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.tasks.curriculum import Curriculum
from dataset.tasks.layout import Body, Layout, Thing, lay_out
from dataset.tasks.motion import PARTIES, TABLE, Motion
from dataset.tasks.sampled.references import View
from dataset.tasks.task import Start
from simulator.rendering.scene import Footage, Shot
from simulator.rendering.studio import RendererName, Studio
from simulator.tabletop.filming import Filming, with_noise
from simulator.tabletop.physics import Physics

MAX_TARGET_RAD = 4 * np.pi  # a noisy policy may overshoot a limit, but not by whole turns


@dataclass
class Observation:
    """What a live robot has. The image is rendered only if it is asked for."""

    instruction: str
    frame: int  # 0 at the start of each episode
    joints_rad: np.ndarray  # an angle for each action
    _look: Callable[[], np.ndarray] = field(repr=False)

    @cached_property
    def image(self) -> np.ndarray:
        """The eye's view, (H, W, 3) uint8."""
        return self._look()


Policy = Callable[[Observation], np.ndarray]
"""Gives the targets for the next frame, in radians."""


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
    """A curriculum's physics and, given a way to render, the eye's view of it."""

    def __init__(
        self, curriculum: Curriculum, render: Callable[[Shot], Footage] | None = None
    ) -> None:
        self.curriculum, self.filming, self._render = curriculum, Filming(curriculum), render
        self.embodiment = self.filming.embodiment
        self.physics, self._vary = Physics(self.embodiment), curriculum.scenario.variation

    @property
    def home_rad(self) -> np.ndarray:
        return np.array(self.embodiment.home_rad)

    @property
    def frame(self) -> int:
        return len(self._rows)

    def reset(self, start: Start) -> None:
        self.start, self._noise = start, np.random.default_rng(start.noise_seed)
        self._rows: list[tuple[np.ndarray, ...]] = []
        self.physics.reset(start)
        self._sense()

    def observe(self, instruction: str) -> Observation:
        start, frame, (joints_rad, sensed_rad, poses, _) = self.start, self.frame, self._now
        look = partial(self._image, start, joints_rad, poses, frame)
        return Observation(instruction, frame, sensed_rad.copy(), look)

    def image_in(self, recording: Recording, frame: int) -> np.ndarray:
        """What the eye saw in a frame of a recording."""
        return self._image(
            recording.start, recording.joints_rad[frame], recording.object_poses[frame], frame
        )

    def move(self, place: int, by_m: np.ndarray) -> None:
        """Make an object jump by (3,)."""
        self.physics.move(place, by_m)
        self._sense()

    def step(self, action: np.ndarray) -> None:
        """Command the motors for a frame."""
        targets_rad = self._checked(action)
        self._rows.append((*self._now, targets_rad))
        self.physics.step(targets_rad)
        self._sense()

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
        return View(self.layout(), self.filming.calibration("eye", self.start).world_from_camera)

    def render(self, shot: Shot) -> Footage:
        if self._render is None:
            raise NicoError("this world was made without a renderer, so it has no images.")
        return self._render(shot)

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

    def _image(
        self, start: Start, joints_rad: np.ndarray, poses: np.ndarray, frame: int
    ) -> np.ndarray:
        rgb = self.render(self.filming.shot(start, joints_rad[None], poses[None])).rgb
        rng = np.random.default_rng([start.noise_seed, frame])
        return np.ascontiguousarray(with_noise(rgb, self._vary.pixel_noise, rng)[0])

    def _sense(self) -> None:
        physics = self.physics
        joints_rad = physics.joints_rad
        sensed_rad = joints_rad @ self.embodiment.sensing
        if self._vary.joint_noise_rad:
            sensed_rad += self._noise.normal(0, self._vary.joint_noise_rad, len(sensed_rad))
        self._now = joints_rad, sensed_rad, physics.object_poses, physics.contacts

    def _checked(self, action: np.ndarray) -> np.ndarray:
        """The targets, in an array that no policy holds."""
        try:
            targets_rad = np.array(action, float)
        except (TypeError, ValueError, RuntimeError):
            targets_rad = np.empty(0)
        count = len(self.embodiment.home_rad)
        if targets_rad.shape == (count,) and np.abs(targets_rad).max() <= MAX_TARGET_RAD:
            return targets_rad
        if targets_rad.shape != (count,) or not np.isfinite(targets_rad).all():
            raise NicoError(f"an action is {count} finite joint angles in radians, not {action!r}.")
        raise NicoError(
            f"an action is in radians, and {targets_rad.round(1).tolist()} look like degrees; "
            "convert them with numpy.radians."
        )


@contextmanager
def open_world(curriculum: Curriculum, renderer: RendererName = "raster") -> Iterator[World]:
    """A world with images."""
    with Studio(Filming(curriculum).parts(), renderer) as studio:
        yield World(curriculum, studio.render)
