"""The accuracies in the docs: `python -m benchmarks.results [FOLDER [PART...]]`."""

import json
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.measuring import header, nico, row, workspace
from dataset.corpus import Corpus
from pvae.execution import executed
from pvae.marking import accuracy, marker_for
from pvae.paired import Actions
from pvae.run import Run
from simulator.jobs.workers import default_workers
from simulator.scoring import score
from simulator.tabletop.filming import with_noise
from simulator.tabletop.world import open_world

SCENARIOS = (
    *(
        str(Path(__file__).with_name(f"{name}.toml"))
        for name in ("german", "three-colours", "dull-colours")
    ),
    "shapes",
    "randomised",
    "compositional",
)


def trained(
    folder: Path, scenario: str, seed: int = 0, fold: int = 0, vision: str = "auto"
) -> Path:
    corpus = folder / f"{Path(scenario).stem}-seed-{seed}"
    nico("generate", "--scenario", scenario, "--seed", seed, "--out", corpus)
    run = Path(f"{corpus}-fold-{fold}-{vision}")
    nico("train", corpus, "--fold", fold, "--vision", vision, "--out", run)
    return run


def shares(run: Path) -> list[float]:
    metrics = json.loads((run / "metrics.json").read_text())
    described = [
        metrics["describe"][k] for k in ("test_accuracy", "wordings_covered", "samples_right")
    ]
    return [metrics["execute"]["success"], *described]


def side_by_side(function: Callable[..., Any], jobs: Iterable[Any]) -> list[Any]:
    with ThreadPoolExecutor(default_workers()) as threads:
        return list(threads.map(function, jobs))


def folds(folder: Path) -> None:
    """The default model's worst fold, on two corpus seeds that it was not tuned on."""
    header("Corpus", "Seed", "Carried out", "Described", "Wordings covered", "Samples right")
    for scenario, seed in product(("colours-3", "colours-6"), (0, 1)):
        nico(
            "generate",
            "--scenario",
            scenario,
            "--seed",
            seed,
            "--out",
            folder / f"{scenario}-seed-{seed}",
        )
        runs = side_by_side(
            lambda job: trained(folder, *job), product([scenario], [seed], range(4))
        )
        row(scenario, seed, *(f"{share:.1%}" for share in np.min([shares(run) for run in runs], 0)))


def scenarios(folder: Path) -> None:
    header("Scenario", "Carried out", "Described", "Wordings covered", "Samples right")
    for name, run in zip(
        SCENARIOS, side_by_side(lambda s: trained(folder, s), SCENARIOS), strict=True
    ):
        row(Path(name).stem, *(f"{share:.1%}" for share in shares(run)))


def lookup(folder: Path) -> None:
    """The model beside the lookup table, on the same trials."""
    header("Scenario", "Model", "Lookup table")
    for name in ("colours-6", *SCENARIOS):
        run = trained(folder, name)
        corpus = Run.load(run).open_corpus()
        row(name, f"{shares(run)[0]:.1%}", f"{score('lookup', corpus).success:.1%}")


def transfer(folder: Path) -> None:
    """Models trained on raster frames, given one episode of each held-out pattern from Cycles."""
    torch.set_num_threads(1)
    header("Trained on", "Frames", "Described", "Carried out")
    runs = {
        name: Run.load(trained(folder, name, vision="separated"))
        for name in ("colours-6", "randomised")
    }
    jobs = [(name, renderer) for renderer in ("raster", "cycles") for name in runs]
    results = side_by_side(lambda job: _on_frames(runs[job[0]], job[1]), jobs)
    for job, figures in sorted(zip(jobs, results, strict=True), key=lambda pair: pair[0][0]):
        row(*job, *(f"{share:.1%}" for share in figures))


def _on_frames(run: Run, renderer: Any) -> tuple[float, float]:
    """Only the frames that the model reads are rendered, which is a fifth of them."""
    corpus: Corpus = run.open_corpus()
    episodes = [episode for episode in corpus.split(0)[1] if episode.repeat == 0]
    recorded, stride = run.actions(episodes), run.recipe.stride
    if not (curriculum := corpus.curriculum):
        raise ValueError(f"{corpus.location} was imported, so it can't be rendered again")
    features, noise = torch.empty_like(recorded.features), curriculum.scenario.variation.pixel_noise
    with open_world(curriculum, renderer) as world:
        for own, e in zip(features, episodes, strict=True):
            joints_rad, poses = e.true_angles_rad[::stride], e.object_poses[::stride]
            rgb = world.render(world.filming.shot(e.start, joints_rad, poses)).rgb
            rgb = with_noise(rgb, noise, np.random.default_rng(e.index))
            seen = torch.cat([run.see(frame) for frame in rgb])
            own[: len(seen)], own[len(seen) :] = seen, seen[-1]
    actions = Actions(recorded.joints, features, recorded.commands, recorded.lengths)
    carried_out = executed(run, corpus, renderer=renderer)["success"]
    return accuracy(marker_for(run, episodes).describe(actions)), carried_out


if __name__ == "__main__":
    with workspace() as place:
        for part in (folds, scenarios, lookup, transfer):
            if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
                part(place)
                print()
