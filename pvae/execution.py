"""Carrying out sentences in the simulator. No other module of this package imports it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dataset.corpus import Episode
from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import require_new
from dataset.plumbing.writing import write_atomically
from dataset.tasks.lexicon import normalise
from dataset.tasks.listed.language import Language
from dataset.tasks.listed.patterns import Pattern
from dataset.tasks.listed.scenario import choices
from pvae.run import Run
from simulator.generation import generate as generate
from simulator.jobs.workers import default_workers as default_workers
from simulator.rendering.studio import RendererName, blender_installed
from simulator.scoring import TRIALS, Score, Trial, attempt, open_world, score_in
from simulator.tabletop.replay import animation
from simulator.tabletop.world import Observation, Policy, World

CONTROL_TRIALS = 36
REPLAYS = 8


class ModelPolicy:
    """A run as a policy. It has the sentence and what a live robot senses, and nothing else."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def __call__(self, seen: Observation) -> np.ndarray:
        self._seen = seen
        if seen.frame == 0:
            self._commands_rad = self._run.perform(
                seen.instruction, seen.joints_rad, lambda: self._seen.image
            )
        return next(self._commands_rad)


def execute(
    run: Run,
    sentence: str,
    objects: Sequence[str] | None = None,
    *,
    seed: int = 0,
    out: str | Path | None = None,
) -> Trial:
    """Carry out a sentence with `objects` on the table, left to right, and save a GIF to `out`.

    Without `objects`, the table gets the one named and others of its group.
    """
    language = _language(run)
    meaning, wording = language.understand(sentence)
    rng = np.random.default_rng([seed, 3])
    names = _table(run, meaning.object, objects, rng)
    if out is not None:
        if Path(out).suffix.lower() != ".gif":
            raise NicoError(f"{out} must end in .gif.")
        require_new(Path(out))
    pattern = Pattern(names, names.index(meaning.object), meaning.verb, meaning.speed)
    assert run.record.scenario
    with open_world(run.record.scenario) as world:
        trial = attempt(world, ModelPolicy(run), pattern, wording, rng, tested=False)
        if out is not None:
            write_atomically(Path(out), animation(world, trial.recording))
    return trial


def executed(
    run: Run,
    episodes: Sequence[Episode],
    *,
    renderer: RendererName | None = None,
    controls: bool = False,
    replays: Path | None = None,
) -> dict[str, Any]:
    """The score on the patterns of held-out episodes, or why there is none.

    The trials have the world, the wordings and the seed of the episodes' corpus.
    """
    manifest = episodes[0].corpus.manifest
    if not run.record.scenario or not manifest.scenario:
        return {"skipped": "the corpus did not come from the simulator"}
    if not blender_installed():
        return {"skipped": "the simulator (bpy) is not installed"}
    by_pattern = {episode.pattern: episode.label for episode in episodes}
    labels = [by_pattern[number] for number in sorted(by_pattern)]
    policy, seed = ModelPolicy(run), manifest.seed or 0
    with open_world(manifest.scenario, renderer or manifest.renderer or "raster") as world:
        score = score_in(world, policy, labels, TRIALS, seed)
        result = score.summary() | {"seed": seed}
        if controls:
            cheats = {
                "wrong_sentence": _misinformed(policy, _language(run)),
                "standing_still": _stand,
            }
            for name, cheat in cheats.items():
                result[name] = score_in(world, cheat, labels, CONTROL_TRIALS, seed).success
        if replays:
            result["replays"] = _save_replays(world, score, replays)
    return result


def _save_replays(world: World, score: Score, folder: Path) -> list[dict[str, Any]]:
    failed = [trial for trial in score.trials if not trial.success][: REPLAYS // 2]
    passed = [trial for trial in score.trials if trial.success][::7][: REPLAYS - len(failed)]
    listed = []
    for number, trial in enumerate([*failed, *passed]):
        name = f"executed-{number}.webp"
        write_atomically(folder / name, animation(world, trial.recording, "WEBP"))
        listed.append(
            {
                "file": name,
                "sentence": trial.instruction,
                "seen": trial.seen,
                "success": trial.success,
            }
        )
    return listed


def _stand(seen: Observation) -> np.ndarray:
    return seen.joints_rad


def _misinformed(policy: Policy, language: Language) -> Policy:
    """The policy, told of another verb, object and speed than the ones it is judged on."""

    def act(seen: Observation) -> np.ndarray:
        if seen.frame > 0:
            return policy(seen)
        meant = language.concepts(seen.instruction).values()
        other = min(language.meanings(), key=lambda meaning: len(set(meaning) & set(meant)))
        return policy(replace(seen, instruction=language.wordings(other)[0]))

    return act


def _language(run: Run) -> Language:
    if not run.language:
        raise NicoError(
            f"{run.folder} learnt from an imported corpus, which has no world to act in."
        )
    return run.language


def _table(
    run: Run, target: str, typed: Sequence[str] | None, rng: np.random.Generator
) -> tuple[str, ...]:
    scenario = run.record.scenario
    assert scenario
    if typed is None:
        group = next(group for group in scenario.groups if target in group)
        others = rng.permutation([name for name in group if name != target])[
            : scenario.on_table - 1
        ]
        return tuple(rng.permutation([target, *others]).tolist())
    known = {normalise(w): name for name, thing in scenario.objects.items() for w in thing.words}
    known |= {normalise(name): name for name in scenario.objects}
    for word in typed:
        if normalise(word) not in known:
            raise NicoError(
                f"there is no object {word.strip()!r}; choose from {choices(scenario.objects)}."
            )
    names = tuple(known[normalise(word)] for word in typed)
    if len(names) != scenario.on_table or len(set(names)) < len(names):
        raise NicoError(
            f"--objects needs {scenario.on_table} different objects, left to right, from "
            f"{choices(scenario.objects)}."
        )
    if target not in names:
        raise NicoError(f"{target} is not on the table; the sentence may name {choices(names)}.")
    if not any(set(names) <= set(group) for group in scenario.groups):
        raise NicoError(
            f"the model never saw {choices(names)} on one table, and may take one for another. "
            f"Choose from one group: {'; '.join(map(choices, scenario.groups[:20]))}. Or train on "
            "a scenario with a group that has them all."
        )
    return names
