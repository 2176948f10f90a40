"""The world that policies act in, and the one loop that runs them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.tasks.listed.scenario import HORIZON_FRAMES, Scenario
from simulator.rendering.scene import Footage, Shot
from simulator.tabletop.filming import body_poses, camera_for, shot_of, with_noise
from simulator.tabletop.physics import Physics
from simulator.tabletop.start import Start, draw_start

MAX_PLACEMENTS = 100
MAX_TARGET_RAD = 4 * np.pi  # a noisy policy may overshoot a limit, but not by whole turns


@dataclass
class Observation:
    """What a live robot has. The image is rendered only if it is asked for."""

    instruction: str
    frame: int  # 0 at the start of each episode
    joints_rad: np.ndarray  # (5,)
    _look: Callable[[], np.ndarray] = field(repr=False)

    @cached_property
    def image(self) -> np.ndarray:
        """The eye's view, (H, W, 3) uint8."""
        return self._look()


Policy = Callable[[Observation], np.ndarray]
"""Gives the five joint targets, in radians, for the next frame."""


@dataclass(frozen=True)
class Recording:
    start: Start
    joints_rad: np.ndarray  # (T, 5) as they were
    sensed_rad: np.ndarray  # (T, 5) as the sensors gave them
    actions_rad: np.ndarray  # (T, 5)
    object_poses: np.ndarray  # (T, K, 7)
    collided: bool

    def body_poses(self) -> dict[str, np.ndarray]:
        return body_poses(self.start, self.joints_rad, self.object_poses)


class World:
    """A scenario's physics and, given a way to render, the eye's view of it."""

    def __init__(self, scenario: Scenario, render: Callable[[Shot], Footage] | None = None) -> None:
        self.scenario, self.physics, self.render = scenario, Physics(scenario), render

    def reset(self, objects: tuple[str, ...], rng: np.random.Generator, tested: bool) -> Start:
        """Draw a start in which the objects stand free and the eye sees each of them whole."""
        for _ in range(MAX_PLACEMENTS):
            self.start = draw_start(self.scenario, objects, rng, tested)
            self.physics.reset(self.start)
            if not (fault := self._fault_in_start()):
                self._noise = np.random.default_rng(self.start.noise_seed)
                return self.start
        raise NicoError(f"{fault}; check its size_m, the image's shape and [variation].")

    def observe(self, instruction: str, frame: int) -> Observation:
        start, joints_rad, poses = self.start, self.physics.joints_rad, self.physics.object_poses
        vary = self.scenario.variation

        def look() -> np.ndarray:
            if self.render is None:
                raise NicoError("this world was made without a renderer, so it has no images.")
            shot = shot_of(self.scenario, start, body_poses(start, joints_rad[None], poses[None]))
            rng = np.random.default_rng([start.noise_seed, frame])
            return np.ascontiguousarray(with_noise(self.render(shot).rgb, vary.pixel_noise, rng)[0])

        sensed_rad = joints_rad + self._noise.normal(0, vary.joint_noise_rad, 5)
        return Observation(instruction, frame, sensed_rad, look)

    def step(self, action: np.ndarray) -> np.ndarray:
        """Command the joints for a frame. Gives the targets, in an array that no policy holds."""
        try:
            targets_rad = np.array(action, float)
        except (TypeError, ValueError, RuntimeError):
            targets_rad = np.empty(0)
        if targets_rad.shape != (5,) or not np.isfinite(targets_rad).all():
            raise NicoError(f"an action is five finite joint angles in radians, not {action!r}.")
        if np.abs(targets_rad).max() > MAX_TARGET_RAD:
            raise NicoError(
                f"an action is in radians, and {targets_rad.round(1).tolist()} look like degrees; "
                "convert them with numpy.radians."
            )
        self.physics.step(targets_rad)
        return targets_rad

    def _fault_in_start(self) -> str | None:
        start, camera = self.start, camera_for(self.scenario, self.start, "eye")
        eye = camera.world_from_camera
        half_view = np.tan(camera.field_of_view_rad / 2) * np.array(
            [1, camera.height / camera.width]
        )
        for place, name in enumerate(start.objects):
            centre = self.physics.object_poses[place, :3]
            ahead, *across = (centre - eye[:3, 3]) @ eye[:3, :3]
            radius = np.linalg.norm(self.physics.shapes[name].half_size_m)
            if (np.abs(across) + radius > ahead * half_view).any():
                return f"objects.{name} can't be seen whole by the eye"
            if not self.physics.in_line_of_sight(eye[:3, 3].copy(), place):
                return f"objects.{name} can't be seen behind the arm or another object"
        if self.physics.collided:
            largest = max(start.objects, key=lambda name: self.scenario.objects[name].size_m)
            return f"objects.{largest} has no room beside the others"
        return None


def rollout(
    world: World, policy: Policy, instruction: str = "", frames: int = HORIZON_FRAMES
) -> Recording:
    """Run a policy in a world that has been reset."""
    rows, collided = [], False
    for frame in range(frames):
        observation = world.observe(instruction, frame)
        physics = world.physics
        before = physics.joints_rad, observation.joints_rad.copy(), physics.object_poses
        rows.append((*before, world.step(policy(observation))))
        collided = collided or physics.collided
    joints, sensed, poses, actions = map(np.array, zip(*rows, strict=True))
    return Recording(world.start, joints, sensed, actions, poses, collided)
