"""The work on one shard, done inside a studio: rehearse its episodes, and then film them.

An episode's length and sentences are known only once it has been simulated. So the owner numbers
the rehearsed episodes before they are filmed.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version

import numpy as np

from dataset import VERSION
from dataset.skills.library import SkillFile
from dataset.storage import columns
from dataset.storage.images import encode_frames
from dataset.storage.labels import Label, step_indices
from dataset.storage.manifest import Toolchain
from dataset.storage.shards import Frames, Placed, encode_shard
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Plan, Scenario
from dataset.tasks.motion import PARTIES
from simulator.jobs.spool import ReleasingSink, Spool
from simulator.rendering.studio import Renderer
from simulator.tabletop.demonstration import demonstrate, episode_rng
from simulator.tabletop.filming import with_noise
from simulator.tabletop.world import Recording, World

LIBRARIES = ("bpy", "deflate", "ikpy", "mujoco", "numpy", "pillow", "pyarrow", "scipy")
TYPICAL_FRAMES = 110  # of an episode, on the generous side
_world: World | None = None  # a studio serves one order, and keeps its compiled physics


@dataclass(frozen=True)
class Order:
    """What all the shards of a corpus share."""

    scenario: Scenario
    files: Sequence[SkillFile]
    seed: int


@dataclass(frozen=True)
class Delivery:
    data: bytes
    toolchain: Toolchain


Take = tuple[Label, Recording]


def toolchain(renderer: Renderer) -> Toolchain:
    return Toolchain(driver=renderer.driver, versions=_versions())


def columns_of(world: World) -> dict[str, columns.Column]:
    robot = world.embodiment
    return columns.scenario_columns(
        world.curriculum.scenario, robot.actions, robot.joints, world.hand.names
    )


def rehearse(renderer: Renderer, order: Order, plans: Sequence[Plan]) -> list[Take]:
    shown = (demonstrate(_world_of(order), plan, episode_rng(plan, order.seed)) for plan in plans)
    return [(one.label, one.recording) for one in shown]


def film(
    renderer: Renderer, order: Order, placed: Sequence[Placed], takes: Sequence[Take]
) -> Delivery:
    world = _world_of(order)
    episodes = (
        {**_images(renderer, world, recording), **_numbers(world, label, recording)}
        for label, recording in takes
    )
    data = encode_shard(columns_of(world), placed, episodes, ReleasingSink())
    return Delivery(data, toolchain(renderer))


def bytes_an_episode(renderer: Renderer, order: Order, plan: Plan) -> float:
    """A generous estimate of an episode's size on disk, from a frame in the middle of one."""
    ((label, recording),), world = rehearse(renderer, order, [plan]), _world_of(order)
    middle = [label.length // 2]
    moment = replace(
        recording,
        joints_rad=recording.joints_rad[middle],
        object_poses=recording.object_poses[middle],
    )
    frames = _images(renderer, world, moment)
    files = [
        zlib.compress(cell) if columns.is_plane(name) else cell
        for name, cells in frames.items()
        for cell in cells
    ]
    return TYPICAL_FRAMES * (sum(map(len, files)) + 500)


@cache
def _versions() -> dict[str, str]:
    return {"nico-tabletop": VERSION} | {name: version(name) for name in LIBRARIES}


def _world_of(order: Order) -> World:
    global _world
    _world = _world or World(curriculum_of(order.scenario, order.files))
    return _world


def _images(renderer: Renderer, world: World, recording: Recording) -> Frames:
    scenario, start = world.curriculum.scenario, recording.start
    cameras, noise = scenario.camera, scenario.variation.pixel_noise
    rng = np.random.default_rng(start.noise_seed)
    seen: dict[str, Spool] = {}
    for camera in cameras.names:
        colour, depth, mask = (seen.setdefault(n, Spool()) for n in columns.camera_columns(camera))
        shot = world.filming.shot(
            start,
            recording.joints_rad,
            recording.object_poses,
            camera,
            labelled=cameras.depth or cameras.masks,
        )
        for footage in map(renderer.render, shot.pieces()):
            colour.extend(encode_frames(with_noise(footage.rgb, noise, rng)))
            if cameras.depth and footage.depth_m is not None:
                depth.extend(footage.depth_m)
            if cameras.masks and footage.masks is not None:
                mask.extend(footage.masks)
            del footage  # before the next piece is rendered
    return {name: spool.finish() for name, spool in seen.items()}


def _numbers(world: World, label: Label, recording: Recording) -> Frames:
    """The places of objects that the episode lacks hold zeros."""
    absent = world.curriculum.scenario.most_objects - (recording.contacts.shape[1] - len(PARTIES))
    return {
        columns.STATE: recording.sensed_rad,
        columns.ACTION: recording.actions_rad,
        columns.HAND_POSE: world.hand.poses(recording.sensed_rad),
        columns.HAND_ACTION: world.hand.poses(recording.actions_rad),
        columns.JOINT_ANGLES: recording.joints_rad,
        columns.OBJECT_POSES: np.pad(recording.object_poses, ((0, 0), (0, absent), (0, 0))),
        columns.CONTACTS: np.pad(recording.contacts, ((0, 0), (0, absent), (0, absent))),
        columns.STEP_INDEX: step_indices(label.steps, label.length),
    }
