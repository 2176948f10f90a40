"""Generating a corpus."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from dataset.corpus import Corpus
from dataset.plumbing.console import note, progress
from dataset.plumbing.errors import NicoError
from dataset.plumbing.records import differences
from dataset.skills.library import SkillFiles, read_skill_files
from dataset.storage.manifest import Settings, Toolchain
from dataset.storage.shards import Placed, Shard, plan_shards
from dataset.storage.writer import Writer, already_written, writing
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Scenario
from dataset.tasks.sampled.folds import held_out_of
from dataset.tasks.sampled.scenario import OpenScenario
from dataset.tasks.scenario_file import ScenarioSource, load_scenario
from simulator.jobs import recorder
from simulator.jobs.naming import REPEATS, command_for, corpus_name
from simulator.jobs.recorder import Order, Take
from simulator.jobs.workers import Pool, completed, default_workers, local_pool
from simulator.rendering.studio import RendererName, require_blender
from simulator.tabletop.demonstration import check_feasible
from simulator.tabletop.world import World

PIXELS_A_SHARD = {"raster": 12 * 160 * 120, "cycles": 2 * 160 * 120}  # summed over its episodes


@dataclass(frozen=True, kw_only=True)
class Generated:
    path: Path
    episodes: int
    frames: int
    new_frames: int = 0  # made by this call, where an earlier one left off
    redraws: int = 0
    seconds: float = 0.0
    already_finished: bool = False


def generate(
    scenario: ScenarioSource = "colours-6",
    out: str | Path | None = None,
    *,
    repeats: int | None = None,
    episodes: int | None = None,
    skills: SkillFiles = (),
    seed: int = 0,
    renderer: RendererName = "raster",
    workers: int | None = None,
    ray: str | None = None,
    licence: str | None = None,
) -> Generated:
    """Write the corpus of a scenario, or finish it. The arguments are those of `nico generate`."""
    began, files = time.perf_counter(), read_skill_files(skills)
    chosen, size = _sized(load_scenario(scenario, files), repeats, episodes)
    repeats = None if isinstance(chosen, OpenScenario) else size
    settings = Settings(
        scenario=chosen, seed=seed, repeats=repeats, renderer=renderer, licence=licence
    )
    folder = Path(out or Path("corpora", corpus_name(scenario, chosen, settings))).expanduser()
    world = World(curriculum_of(chosen, files, complete=True))
    plans = world.curriculum.plans(size)
    if already_written(folder, settings):
        frames = Corpus(folder).manifest.frames
        return Generated(path=folder, episodes=len(plans), frames=frames, already_finished=True)
    shards = plan_shards(plans, min(48, max(1, PIXELS_A_SHARD[renderer] // _pixels(chosen))))
    opening = _pool(world, shards, renderer=renderer, workers=workers, ray=ray)
    with writing(folder, settings, shards) as writer, opening as pool:
        check_feasible(world)  # while Blender starts
        order, tools = Order(chosen, files, seed), pool.call(recorder.toolchain)
        writer.begin(tools, pool.call(recorder.bytes_an_episode, order, plans[0]))
        if len(writer.missing) < len(shards):
            note(f"Resuming {folder}: {len(writer.missing)} of {len(shards)} shards are left.")
        new_frames = redraws = 0
        left = sum(len(shard.plans) for shard in writer.missing)
        with progress("Generating", len(plans), len(plans) - left) as advance:
            for placed in _write_missing(writer, pool, order, tools):
                new_frames += sum(episode.row["length"] for episode in placed)
                redraws += sum(episode.row["draws"] - 1 for episode in placed)
                advance(len(placed))
        manifest = writer.finish(
            recorder.columns_of(world),
            vocabulary=world.curriculum.lexicon.phrases,
            command=command_for(chosen, settings),
            held_out=held_out_of(chosen) if isinstance(chosen, OpenScenario) else None,
        )
    return Generated(
        path=folder,
        episodes=manifest.episodes,
        frames=manifest.frames,
        new_frames=new_frames,
        redraws=redraws,
        seconds=time.perf_counter() - began,
    )


def _write_missing(
    writer: Writer, pool: Pool, order: Order, tools: Toolchain
) -> Iterator[list[Placed]]:
    """Rehearse, number, film and write each missing shard, and give its episodes."""

    def rehearse(shard: Shard) -> list[Take]:
        return pool.call(recorder.rehearse, order, shard.plans)

    numbered = (
        (shard, writer.place(shard, [label for label, _ in takes]), takes)
        for shard, takes in completed(pool, rehearse, writer.missing, in_order=True)
    )
    filmed = completed(pool, lambda job: pool.call(recorder.film, order, *job[1:]), numbered)
    for (shard, placed, _), delivery in filmed:
        if changes := differences(delivery.toolchain, tools):
            raise NicoError(f"a node has {'; '.join(changes)}; all must have the same.")
        writer.put(shard.path, delivery.data)
        del delivery  # before the next one arrives
        yield placed


def _sized(scenario: Scenario, repeats: int | None, episodes: int | None) -> tuple[Scenario, int]:
    """The scenario as it is stored, and the size of its corpus as its curriculum counts it."""
    if isinstance(scenario, OpenScenario):
        if repeats is not None:
            raise NicoError("the open table has no patterns to repeat; give --episodes instead.")
        episodes = scenario.episodes if episodes is None else episodes
        return scenario.model_copy(update={"episodes": episodes}), episodes
    if episodes is not None:
        raise NicoError("this scenario lists its patterns; give --repeats instead of --episodes.")
    return scenario, REPEATS if repeats is None else repeats


def _pool(
    world: World,
    shards: list[Shard],
    *,
    renderer: RendererName,
    workers: int | None,
    ray: str | None,
) -> AbstractContextManager[Pool]:
    scenario, parts = world.curriculum.scenario, world.filming.parts()
    # A generous guess, made before any studio can measure it. Noise hardly compresses.
    bytes_a_pixel = 3 if scenario.variation.pixel_noise else 0.1
    bytes_a_pixel += 0.5 if scenario.camera.depth else 0
    frames = recorder.TYPICAL_FRAMES * max(len(shard.plans) for shard in shards)
    usual = default_workers(frames * _pixels(scenario) * bytes_a_pixel)
    if ray:
        from simulator.jobs.cluster import ray_pool

        return ray_pool(parts, renderer, workers or (usual if ray == "local" else None), ray)
    require_blender()
    return local_pool(parts, renderer, min(workers or usual, len(shards)))


def _pixels(scenario: Scenario) -> int:
    return scenario.camera.width * scenario.camera.height * len(scenario.camera.names)
