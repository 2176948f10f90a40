"""The work of one shard, done inside a studio: simulate, render and encode its episodes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version

import numpy as np

from dataset import VERSION
from dataset.storage.columns import (
    ACTION,
    OBJECT_POSES,
    STATE,
    Column,
    camera_columns,
    scenario_columns,
)
from dataset.storage.images import encode_frames
from dataset.storage.manifest import Toolchain
from dataset.storage.shards import Frames, Shard, encode_shard
from dataset.tasks.listed.scenario import Scenario
from dataset.tasks.listed.splits import Label
from nico_assets.robot import ARM_JOINTS
from simulator.jobs.spool import ReleasingSink, Spool
from simulator.rendering.studio import Renderer
from simulator.tabletop.demonstration import demonstrate
from simulator.tabletop.expert import Postures
from simulator.tabletop.filming import shot_of, with_noise
from simulator.tabletop.world import Recording, World

LIBRARIES = ("bpy", "deflate", "ikpy", "mujoco", "numpy", "pillow", "pyarrow", "scipy")
_world: World | None = None  # a studio serves one scenario, and keeps its compiled physics


@dataclass(frozen=True)
class Order:
    """What all the shards of a corpus share."""

    scenario: Scenario
    seed: int
    postures: Postures

    @property
    def columns(self) -> dict[str, Column]:
        return scenario_columns(self.scenario, ARM_JOINTS)


@dataclass(frozen=True)
class Delivery:
    data: bytes
    redraws: int
    toolchain: Toolchain


def toolchain(renderer: Renderer) -> Toolchain:
    return Toolchain(driver=renderer.driver, versions=_versions())


@cache
def _versions() -> dict[str, str]:
    return {"nico-tabletop": VERSION} | {name: version(name) for name in LIBRARIES}


def record_shard(renderer: Renderer, order: Order, shard: Shard) -> Delivery:
    redraws = 0

    def episodes() -> Iterator[Frames]:
        nonlocal redraws
        for episode in shard.episodes:
            recording, rejected = _demonstrate(order, episode.label)
            redraws += rejected
            yield _frames(renderer, order.scenario, recording)

    data = encode_shard(order.columns, shard, episodes(), ReleasingSink())
    return Delivery(data, redraws, toolchain(renderer))


def bytes_a_frame(renderer: Renderer, order: Order, label: Label) -> float:
    """A generous estimate of a frame's size on disk, from one in the middle of an episode."""
    recording, middle = _demonstrate(order, label)[0], [label.length // 2]
    moment = replace(
        recording,
        joints_rad=recording.joints_rad[middle],
        object_poses=recording.object_poses[middle],
    )
    frames = _frames(renderer, order.scenario, moment)
    images = [name for name, column in order.columns.items() if column.dtype == "image"]
    return 1.25 * sum(len(frames[name][0]) for name in images) + 500


def _demonstrate(order: Order, label: Label) -> tuple[Recording, int]:
    global _world
    _world = _world or World(order.scenario)
    return demonstrate(_world, order.postures, label, order.seed)


def _frames(renderer: Renderer, scenario: Scenario, recording: Recording) -> Frames:
    cameras, poses = scenario.camera, recording.body_poses()
    noise, rng = scenario.variation.pixel_noise, np.random.default_rng(recording.start.noise_seed)
    seen: dict[str, Spool] = {}
    for camera in cameras.names:
        colour, depth, mask = (seen.setdefault(name, Spool()) for name in camera_columns(camera))
        shot = shot_of(scenario, recording.start, poses, camera, cameras.depth or cameras.masks)
        for footage in map(renderer.render, shot.pieces()):
            colour.extend(encode_frames(with_noise(footage.rgb, noise, rng)))
            if cameras.depth and footage.depth_m is not None:
                depth.extend(encode_frames(footage.depth_m))
            if cameras.masks and footage.masks is not None:
                mask.extend(footage.masks)
            del footage  # before the next piece is rendered
    return {name: spool.finish() for name, spool in seen.items()} | {
        STATE: recording.sensed_rad,
        ACTION: recording.actions_rad,
        OBJECT_POSES: recording.object_poses,
    }
