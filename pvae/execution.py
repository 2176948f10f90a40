"""Carrying out sentences in the simulator."""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dataset import VERSION
from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import require_new_gif
from dataset.plumbing.writing import write_atomically
from dataset.skills.library import SkillFile, SkillFiles, read_skill_files
from dataset.sources import Source, open_source
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.sampled.scenario import OpenScenario
from pvae.policy import ModelPolicy
from pvae.run import Run
from pvae.table import open_table
from simulator import scoring
from simulator.benchmark.entrants import Entrant
from simulator.benchmark.suite import IMAGE
from simulator.generation import generate as generate
from simulator.jobs.workers import default_workers as default_workers
from simulator.rendering.studio import RendererName, blender_installed
from simulator.tabletop.observation import Observation
from simulator.tabletop.replay import animation
from simulator.tabletop.trials import Trial
from simulator.tabletop.world import open_world

TRIALS: int | None = None  # the benchmark's own number
CONTROL_TRIALS, MOVED_TRIALS = 12, 100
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


def score(
    run: Run | str | Path,
    scenario: Source | None = None,
    *,
    fold: int | None = None,
    lenient: bool = False,
    **options: Any,
) -> scoring.Score:
    """`simulator.scoring.score` of a run, by default on its own scenario and always on its fold.

    A run's folder is tried on all cores, and a `Run` in this process. With `lenient`, a user's
    skill that lacks its file is left out.
    """
    loaded = run if isinstance(run, Run) else Run.load(run)
    record = loaded.record
    if not record.scenario:
        raise NicoError(
            f"{loaded.folder} learnt from an imported corpus, which has no world to act in."
        )
    source = record.scenario if scenario is None else scenario
    chosen, corpus = open_source(source, read_skill_files(options.get("skills", ())))
    if type(chosen) is not type(record.scenario):
        raise NicoError(
            f"{loaded.folder} can't act in that scenario: the open table has another hand than "
            "the others."
        )
    entrant = Entrant(
        name=loaded.folder.resolve().name,
        make=partial(_policy, run if isinstance(run, Run) else loaded.folder.resolve()),
        sha256=hashlib.sha256(f"{VERSION} {record.model_dump_json()}".encode()).hexdigest(),
        sealed=record.weights_sha256 is not None,
        workers=0 if isinstance(run, Run) else None,
        trained_on=(record.scenario, record.fold),
        lenient=lenient,
    )
    fold = record.fold if fold is None else fold
    return scoring.score(entrant, corpus or chosen, fold=fold, **options)


def executed(
    run: Run,
    corpus: Corpus,
    *,
    files: Sequence[SkillFile] = (),
    renderer: RendererName | None = None,
    controls: bool = False,
    replays: Path | None = None,
) -> dict[str, Any]:
    """The score on what the run held out, or why there is none.

    The trials have the world, the wordings and the seed of the corpus.
    """
    if not run.record.scenario or not corpus.scenario:
        return {"skipped": "the corpus did not come from the simulator"}
    if not blender_installed():
        return {"skipped": "the simulator (bpy) is not installed"}
    curriculum, result = curriculum_of(corpus.scenario, files), dict[str, Any]()
    if isinstance(corpus.scenario, OpenScenario):
        unscored = [name for name in corpus.scenario.skills if name not in curriculum.skills]
        if not {step.skill for e in corpus.split(run.record.fold)[1] for step in e.steps} - {
            *unscored
        }:
            return {"skipped": "its skills are not built in, and no --skills file has them"}
        result["unscored_skills"] = unscored
    scored = partial(
        score,
        run,
        corpus,
        seed=corpus.manifest.seed or 0,
        renderer=renderer,
        skills=files,
        lenient=True,
    )
    found = scored(trials=TRIALS, controls=CONTROL_TRIALS if controls else 0)
    table, summary = found.table, found.summary()
    kept = ("success", "interval_95", "trials", "by_skill", "by_steps", "failures", "seed")
    result |= {key: summary[key] for key in kept}
    result["patterns"] = int(table.pattern[table.axis.notna()].nunique())
    if controls:
        result["controls"] = summary["controls"]
        reworded = table[table.altered & (table.control != IMAGE)]
        result["wrong_sentence"] = float(reworded.success.mean())
        training = run.record.scenario, run.record.fold
        still = Entrant(
            name="still", make=lambda: _stand, workers=0, trained_on=training, lenient=True
        )
        result["standing_still"] = scoring.score(
            still, corpus, fold=run.record.fold, trials=CONTROL_TRIALS, skills=files
        ).success
        if curriculum.grasps:
            result["moved"] = scored(axes="moved", trials=MOVED_TRIALS).summary()["axes"]["moved"]
    if replays:
        result["replays"] = _save_replays(found, replays)
    return result


def _policy(run: Run | Path) -> Callable[[Observation], np.ndarray | scoring.Done]:
    policy = ModelPolicy(run if isinstance(run, Run) else Run.load(run))

    def act(seen: Observation) -> np.ndarray | scoring.Done:
        command_rad = policy(seen)
        return scoring.Done(policy.refusal) if policy.done else command_rad

    return act


def _stand(seen: Observation) -> scoring.Done:
    return scoring.Done()


def _save_replays(found: scoring.Score, folder: Path) -> list[dict[str, Any]]:
    rows = found.table[found.table.axis.notna()]
    failed = rows.trial[~rows.success].tolist()[: REPLAYS // 2]
    passed = rows.trial[rows.success].tolist()[::7][: REPLAYS - len(failed)]
    listed = []
    with open_world(found.curriculum, found.record.renderer) as world:
        for number, trial in enumerate(map(found.trial, [*failed, *passed])):
            name = f"executed-{number}.webp"
            write_atomically(folder / name, animation(world, trial.recording, file_format="WEBP"))
            facts = {"sentence": trial.instruction, "seen": trial.seen, "success": trial.success}
            listed.append({"file": name} | facts)
    return listed
