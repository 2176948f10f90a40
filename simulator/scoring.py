"""Scoring a policy on the benchmark. The bundled model is scored by this alone."""

import json
import shutil
import weakref
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from math import ceil
from numbers import Integral
from pathlib import Path
from typing import Any

from dataset import VERSION
from dataset.corpus import Corpus
from dataset.plumbing.console import note
from dataset.plumbing.errors import NicoError
from dataset.plumbing.jobs import Job
from dataset.skills.library import SkillFile, SkillFiles, read_skill_files
from dataset.sources import Source, open_source
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Scenario
from simulator.benchmark.bench import Commission
from simulator.benchmark.entrants import LOOKUP, Entrant, entrant_of
from simulator.benchmark.keeping import NEW_FOLDER as NEW_FOLDER
from simulator.benchmark.keeping import SCORE, complete, folder_for
from simulator.benchmark.results import RECORD, Record
from simulator.benchmark.results import Score as Score
from simulator.benchmark.suite import AXES as AXES
from simulator.benchmark.suite import MAX_TRIALS, Suite
from simulator.benchmark.tickets import Settings
from simulator.jobs.workers import default_workers
from simulator.rendering.studio import RendererName
from simulator.tabletop.actions import Done as Done

TRIALS, CONTROL_PAIRS, TIMEOUT_S = 200, 24, 60.0


def score(
    policy: Any,
    scenario: Source = "colours-6",
    *,
    axes: str | Sequence[str] = "combinations",
    controls: int = 0,
    fold: int = 0,
    trials: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    workers: int | None = None,
    timeout_s: float = TIMEOUT_S,
    renderer: RendererName | None = None,
    development: bool = False,
    skills: SkillFiles = (),
) -> Score:
    """Try a policy, or finish doing so. The arguments are those of `nico score`.

    `axes` may be "all", for each that the scenario has. `controls` counts the pairs of trials of
    each control. Without `out`, the trials are kept only as long as the result is. A policy that
    is given as an object runs in this process, unless `workers` is given.
    """
    _require_whole(trials=(trials, 1), controls=(controls, 0), workers=(workers, 1), seed=(seed, 0))
    if not 0 < timeout_s <= 1e6:
        raise NicoError(f"the timeout must be a number of seconds above 0, not {timeout_s!r}.")
    entrant, files = entrant_of(policy), read_skill_files(skills)
    chosen, corpus = open_source(scenario, files)
    curriculum_of(chosen, files, complete=not entrant.lenient)
    trained_on, own_fold = entrant.trained_on or (None, fold)
    if own_fold != fold:
        raise NicoError(f"{entrant.name} trained on what fold {fold} tests; its own is {own_fold}.")
    suite = Suite(chosen, fold, files, development=development, trained_on=trained_on)
    tried, skipped = _axes(suite, axes)
    settings = Settings(
        policy=entrant.name,
        policy_sha256=corpus.fingerprint if corpus and entrant.name == LOOKUP else entrant.sha256,
        scenario=chosen,
        fold=fold,
        seed=seed,
        development=development,
        renderer=renderer or (corpus and corpus.manifest.renderer) or "raster",
        trials={axis: trials or _usual_trials(suite.patterns(axis)) for axis in tried},
        controls=dict.fromkeys(suite.controls(), controls) if controls else {},
    )
    job = Job(SCORE, folder_for(out, entrant, settings), settings)
    if job.already_finished():
        if not (entrant.sealed or entrant.sha256):
            raise NicoError(
                f"{job.folder} holds a finished score, and nothing shows that it is of this very "
                "policy. Choose another --out, or read that one with `nico compare`."
            )
        note(f"{job.folder} is already scored; these are its stored trials.")
        return Score(job.folder, files)
    try:
        with job.working():
            usual = default_workers() if entrant.workers is None else entrant.workers
            if entrant.name == LOOKUP and entrant.sealed:
                entrant = _with_lookup(entrant, chosen, corpus, files, fold, workers or usual)
            commission = Commission(
                settings=settings,
                files=files,
                trained_on=trained_on,
                make=entrant.make,
                folder=job.folder.resolve(),
                timeout_s=timeout_s,
            )
            complete(job, commission, workers or usual, keeps=out is not None)
            versions = {"nico-tabletop": VERSION, "mujoco": version("mujoco")}
            record = Record(**dict(settings), skipped_axes=skipped, versions=versions)
            job.put(RECORD, json.dumps(record.model_dump(mode="json"), indent=1).encode())
        result = Score(job.folder, files)
    except BaseException:
        if out is None:
            shutil.rmtree(job.folder, ignore_errors=True)
        raise
    if out is None:
        weakref.finalize(result, shutil.rmtree, job.folder, ignore_errors=True)
    return result


def _axes(suite: Suite, axes: str | Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Those to try, and why each of the others is left out."""
    names = [name.strip().lower() for name in ([axes] if isinstance(axes, str) else axes)]
    if not names:
        raise NicoError("name an axis, or all.")
    obstacles = {axis: suite.obstacle(axis) for axis in (AXES if "all" in names else names)}
    skipped = {axis: why for axis, why in obstacles.items() if why}
    for axis, why in skipped.items():
        if axis in names:
            raise NicoError(f"the axis {axis} can't be tried: {why}.")
    return [axis for axis in AXES if axis in obstacles and axis not in skipped], skipped


def _usual_trials(patterns: int) -> int:
    """Enough to try each listed pattern equally often."""
    return min(ceil(TRIALS / patterns) * patterns, MAX_TRIALS)


def _with_lookup(
    entrant: Entrant,
    scenario: Scenario,
    corpus: Corpus | None,
    files: Sequence[SkillFile],
    fold: int,
    workers: int,
) -> Entrant:
    from simulator.benchmark.lookup import Lookup, entries_in, entries_of  # slow to import

    entries = entries_in(corpus, fold) if corpus else entries_of(scenario, files, fold, workers)
    return replace(entrant, make=partial(Lookup, scenario, entries))


def _require_whole(**numbers: tuple[Any, int]) -> None:
    for name, (value, least) in numbers.items():
        most = 2**32 - 1 if name == "seed" else MAX_TRIALS
        if value is not None and not (isinstance(value, Integral) and least <= int(value) <= most):
            raise NicoError(
                f"{name} must be a whole number from {least} to {most:,}, not {value!r}."
            )
