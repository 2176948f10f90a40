"""Generating a corpus."""

import time
from dataclasses import dataclass
from pathlib import Path

from dataset.plumbing.console import note, progress
from dataset.plumbing.errors import NicoError
from dataset.plumbing.records import differences
from dataset.storage.manifest import Settings
from dataset.storage.shards import plan_shards
from dataset.storage.writer import already_written, writing
from dataset.tasks.listed.language import Language
from dataset.tasks.listed.scenario import Scenario
from dataset.tasks.listed.splits import plan_episodes
from dataset.tasks.scenario_file import load_scenario
from simulator.jobs.naming import command_for, corpus_name
from simulator.jobs.recorder import Order, bytes_a_frame, record_shard, toolchain
from simulator.jobs.workers import completed, default_workers, local_pool
from simulator.rendering.studio import RendererName, require_blender
from simulator.tabletop.demonstration import check_feasible
from simulator.tabletop.expert import solve_postures
from simulator.tabletop.filming import scene_parts
from simulator.tabletop.world import World

PIXELS_A_SHARD = {"raster": 12 * 160 * 120, "cycles": 2 * 160 * 120}  # summed over its episodes


@dataclass(frozen=True)
class Generated:
    path: Path
    episodes: int
    frames: int
    new_frames: int  # made by this call, where an earlier one left off
    redraws: int
    seconds: float
    already_finished: bool = False


def generate(
    scenario: str | Path | Scenario = "colours-6",
    out: str | Path | None = None,
    *,
    repeats: int = 6,
    seed: int = 0,
    renderer: RendererName = "raster",
    workers: int | None = None,
    ray: str | None = None,
    licence: str | None = None,
) -> Generated:
    """Write the corpus of a scenario, or finish it. The arguments are those of `nico generate`."""
    began = time.perf_counter()
    chosen = load_scenario(scenario)
    settings = Settings(
        scenario=chosen, seed=seed, repeats=repeats, renderer=renderer, licence=licence
    )
    folder = Path(out).expanduser() if out else Path("corpora", corpus_name(scenario, settings))
    labels = plan_episodes(chosen, repeats, seed)
    frames = sum(label.length for label in labels)
    if already_written(folder, settings):
        return Generated(folder, len(labels), frames, 0, 0, 0.0, already_finished=True)
    pixels = chosen.camera.width * chosen.camera.height * len(chosen.camera.names)
    shards = plan_shards(labels, min(48, max(1, PIXELS_A_SHARD[renderer] // pixels)))
    shard_bytes = max(shard.frames for shard in shards) * pixels * _bytes_a_pixel(chosen)
    if ray == "local":
        workers = workers or default_workers(shard_bytes)
    if ray:
        from simulator.jobs.cluster import ray_pool

        opening = ray_pool(scene_parts(chosen), renderer, workers, ray)
    else:
        require_blender()
        size = min(workers or default_workers(shard_bytes), len(shards))
        opening = local_pool(scene_parts(chosen), renderer, size)
    with writing(folder, settings, shards) as writer, opening as pool:
        order = Order(chosen, seed, solve_postures(chosen.on_table))  # while Blender starts
        check_feasible(World(chosen), order.postures, labels)
        tools = pool.call(toolchain)
        writer.begin(tools, pool.call(bytes_a_frame, order, labels[0]))
        new_frames, redraws = sum(shard.frames for shard in writer.missing), 0
        if new_frames < frames:
            note(f"Resuming {folder}: {len(writer.missing)} of {len(shards)} shards are left.")
        with progress("Generating", frames, frames - new_frames) as advance:
            deliveries = completed(
                pool, lambda s: pool.call(record_shard, order, s), writer.missing
            )
            for shard, delivery in deliveries:
                if changes := differences(delivery.toolchain, tools):
                    raise NicoError(f"a node has {'; '.join(changes)}; all must have the same.")
                writer.put(shard.path, delivery.data)
                redraws += delivery.redraws
                advance(shard.frames)
                del delivery  # before the next one arrives
        writer.finish(order.columns, Language(chosen).lexicon.phrases, command_for(settings))
    return Generated(folder, len(labels), frames, new_frames, redraws, time.perf_counter() - began)


def _bytes_a_pixel(scenario: Scenario) -> float:
    """A generous guess, made before any studio can measure it. Noise hardly compresses."""
    return (3 if scenario.variation.pixel_noise else 0.1) + 0.5 * scenario.camera.depth
