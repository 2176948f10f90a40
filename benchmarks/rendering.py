"""The renderers beside stock Cycles and MuJoCo's renderer, on the same scene and episodes."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

import numpy as np

from dataset.tasks.curricula import curriculum_of
from dataset.tasks.scenario_file import load_scenario
from simulator.jobs.workers import default_workers
from simulator.rendering.scene import Shot
from simulator.rendering.studio import Renderer, Studio
from simulator.tabletop.demonstration import demonstrate, episode_rng
from simulator.tabletop.filming import Filming
from simulator.tabletop.world import World

CURRICULUM = curriculum_of(load_scenario("colours-6"))
PARTS = Filming(CURRICULUM).parts()


def episodes() -> list[Shot]:
    """Each of the twelve actions."""
    world, plans = World(CURRICULUM), CURRICULUM.plans(1)[::13]
    recordings = [demonstrate(world, plan, episode_rng(plan, 0)).recording for plan in plans]
    return [world.filming.shot(own.start, own.joints_rad, own.object_poses) for own in recordings]


def raster_s(shots: Sequence[Shot]) -> float:
    """Seconds a frame on one core."""
    with Studio(PARTS) as studio:
        return median(studio.call(_timed, shots)[0] for _ in range(5))


def mujoco_s(shots: Sequence[Shot]) -> float:
    """Seconds a frame on one core, in a process of its own."""
    printed = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.mujoco_peer"],
        input=pickle.dumps((PARTS, shots)),
        env=os.environ | {"MUJOCO_GL": "egl", "LP_NUM_THREADS": "0"},
    )
    return float(printed)


def cycles(shots: Sequence[Shot]) -> dict[str, tuple[float, float]]:
    """Seconds a frame on all cores, and PSNR against 1,024 samples, for stock Cycles and ours."""
    clips = [shot.cut(slice(30, 40)) for shot in shots[1::4]]
    with Studio(PARTS, "cycles") as studio:
        studio.call(_configure, 1024, False)
        truth = np.stack([studio.render(clip.cut(slice(-1, None))).rgb[0] for clip in clips])
        studio.call(_configure, 16, True)
        stock_s, stock = studio.call(_timed, clips)
    studios = [Studio(PARTS, "cycles") for _ in range(default_workers())]  # as `generate` runs them
    with ThreadPoolExecutor(len(studios)) as threads:
        list(threads.map(lambda studio: studio.render(clips[0].cut(slice(1))), studios))
        results = list(threads.map(lambda studio: studio.call(_timed, clips), studios))
    for studio in studios:
        studio.close()
    ours_s = 1 / sum(1 / seconds for seconds, _ in results)
    return {"stock": (stock_s, _psnr(stock, truth)), "ours": (ours_s, _psnr(results[0][1], truth))}


def _timed(renderer: Renderer, shots: Sequence[Shot]) -> tuple[float, np.ndarray]:
    began = time.perf_counter()
    last_frames = [renderer.render(shot).rgb[-1].copy() for shot in shots]
    return (time.perf_counter() - began) / sum(shot.length for shot in shots), np.stack(last_frames)


def _configure(renderer: Any, samples: int, denoised: bool) -> None:
    """Put back Blender's own default for every setting that we tune."""
    from simulator.blender.cycles import TUNED

    scene = renderer.stage.scene
    scene.render.threads_mode, scene.render.use_persistent_data = "AUTO", False
    for name in TUNED:
        scene.cycles.property_unset(name)
    scene.cycles.samples, scene.cycles.use_denoising = samples, denoised
    scene.cycles.use_adaptive_sampling = denoised


def _psnr(images: np.ndarray, truth: np.ndarray) -> float:
    return float(10 * np.log10(255**2 / np.mean((images.astype(float) - truth) ** 2)))
