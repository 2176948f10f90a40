"""Carrying out sentences in the simulator."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dataset.corpus import Episode
from dataset.plumbing.writing import write_atomically
from dataset.skills.library import SkillFile, SkillFiles
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Curriculum, Plan
from dataset.tasks.sampled.scenario import OpenScenario
from pvae.policy import ModelPolicy
from pvae.run import Run
from pvae.table import open_table, require_new_gif
from simulator.generation import generate as generate
from simulator.jobs.workers import default_workers as default_workers
from simulator.rendering.studio import RendererName, blender_installed
from simulator.scoring import TRIALS, Score, score_in
from simulator.tabletop.replay import animation
from simulator.tabletop.trials import Trial
from simulator.tabletop.world import Observation, Policy, World, open_world

CONTROL_TRIALS, MOVED_TRIALS = 36, 100
REPLAYS = 8


def execute(
    run: Run,
    sentence: str,
    objects: Sequence[str] | None = None,
    *,
    seed: int = 0,
    out: str | Path | None = None,
    skills: SkillFiles = (),
) -> Trial:
    """Carry out a sentence with `objects` on the table, left to right, and save a GIF to `out`.

    Without `objects`, the table gets what the sentence names, and others.
    """
    if out is not None:
        require_new_gif(out)
    with open_table(run, objects, seed=seed, skills=skills, laid_for=sentence) as table:
        trial = table.do(sentence)
        if out is not None:
            table.save(out)
    return trial


def executed(
    run: Run,
    episodes: Sequence[Episode],
    *,
    files: Sequence[SkillFile] = (),
    renderer: RendererName | None = None,
    controls: bool = False,
    replays: Path | None = None,
) -> dict[str, Any]:
    """The score on fresh draws of what held-out episodes show, or why there is none.

    The trials have the world, the wordings and the seed of the episodes' corpus.
    """
    manifest = episodes[0].corpus.manifest
    if not run.record.scenario or not manifest.scenario:
        return {"skipped": "the corpus did not come from the simulator"}
    if not blender_installed():
        return {"skipped": "the simulator (bpy) is not installed"}
    curriculum, seed = curriculum_of(manifest.scenario, files), manifest.seed or 0
    result: dict[str, Any] = {"seed": seed}
    if isinstance(manifest.scenario, OpenScenario):
        unscored = [name for name in manifest.scenario.skills if name not in curriculum.skills]
        if not {step.skill for e in episodes for step in e.steps} - set(unscored):
            return {"skipped": "its skills are not built in, and no --skills file has them"}
        result["unscored_skills"] = unscored
    policy = ModelPolicy(run)
    with open_world(curriculum, renderer or manifest.renderer or "raster") as world:

        def scored(player: Policy, trials: int, moved: bool = False) -> Score:
            plans = _plans(curriculum, episodes, trials)
            return score_in(world, player, plans, trials=trials, seed=seed, moved=moved)

        score = scored(policy, TRIALS)
        result = score.summary() | result
        if controls:
            misinformed = _misinformed(policy, curriculum_of(run.record.scenario))
            result["wrong_sentence"] = scored(misinformed, CONTROL_TRIALS).success
            result["standing_still"] = scored(_stand, CONTROL_TRIALS).success
            if curriculum.grasps:
                result["moved"] = scored(policy, MOVED_TRIALS, moved=True).summary()
        if replays:
            result["replays"] = _save_replays(world, score, replays)
    return result


def _plans(curriculum: Curriculum, episodes: Sequence[Episode], trials: int) -> list[Plan]:
    if not episodes[0].combination:
        return curriculum.trial_plans(episodes[0].fold, "test", trials)
    by_pattern = {episode.pattern_number: episode.plan for episode in episodes}
    return [by_pattern[number] for number in sorted(by_pattern)]


def _save_replays(world: World, score: Score, folder: Path) -> list[dict[str, Any]]:
    failed = [trial for trial in score.trials if not trial.success][: REPLAYS // 2]
    passed = [trial for trial in score.trials if trial.success][::7][: REPLAYS - len(failed)]
    listed = []
    for number, trial in enumerate([*failed, *passed]):
        name = f"executed-{number}.webp"
        write_atomically(folder / name, animation(world, trial.recording, file_format="WEBP"))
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


def _misinformed(policy: Policy, curriculum: Curriculum) -> Policy:
    """The policy, told to do something other than what it is judged on."""

    def act(seen: Observation) -> np.ndarray:
        if seen.frame > 0:
            return policy(seen)
        return policy(replace(seen, instruction=curriculum.contrary(seen.instruction)))

    return act
