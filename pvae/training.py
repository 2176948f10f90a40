"""Training a run from a corpus."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import torch

from dataset.corpus import Corpus, Episode
from dataset.plumbing.console import note
from dataset.plumbing.errors import NicoError
from dataset.plumbing.jobs import Job, Product
from dataset.plumbing.records import differences
from dataset.skills.library import SkillFiles, known_words, read_skill_files
from dataset.storage.columns import ACTION, EYE, FEATURES, STATE
from dataset.storage.manifest import MANIFEST
from dataset.tasks.curriculum import Scenario
from dataset.tasks.sampled.scenario import OpenScenario
from pvae.cae_run import CaeRun
from pvae.choosing import best_alternative
from pvae.evaluation import headline, recalled_rows
from pvae.objects.language.primer import Primer
from pvae.objects.run import ObjectRun
from pvae.objects.stages import fit_objects
from pvae.optimisation import Curve, pick_device, tensor_bytes, threads_for
from pvae.paired import Actions
from pvae.recipes import ModelName, ObjectRecipe, Recipe, RecipeName, VisionName
from pvae.record import RECORD, ObjectFacts, Record, Settings, read_record
from pvae.run import METRICS, WEIGHTS, Run
from pvae.settings import LEARNT, name_for, settings_for
from pvae.stages import fit_paired, fit_vision
from pvae.vision import feature_count
from pvae.whereabouts import public_place, remember

RUN = Product(noun="run", last_file=RECORD, read_finished=read_record, start_model=Settings)
Trained = tuple[Run, Actions, dict[str, Curve]]  # the actions are those of `recalled_rows`


def train(
    corpus: str | Path | Corpus,
    out: str | Path | None = None,
    *,
    fold: int = 0,
    model: ModelName = "pvae",
    vision: VisionName | Literal["auto"] = "auto",
    language: str = LEARNT,
    recipe: RecipeName | Recipe | ObjectRecipe = "fast",
    seed: int = 0,
    device: str = "auto",
    vision_from: Run | None = None,
    skills: SkillFiles = (),
) -> Run:
    """Train on all folds but one and evaluate on that one, or finish doing so.

    The arguments are those of `nico train`. `vision_from` lends the CAE of a run with the same
    corpus, fold, vision, recipe and seed, which is the CAE that this run would learn.
    """
    corpus = corpus if isinstance(corpus, Corpus) else Corpus(corpus)
    where, files = pick_device(device), read_skill_files(skills)
    known_words(files)  # a mistake in a file shows now, and not after training
    corpus.require_intact()
    training, _ = corpus.split(fold)
    if len(training) < 2 or not {EYE, FEATURES} & corpus.columns.keys():
        raise NicoError(f"{corpus.location} needs two training episodes, with images or features.")
    settings = settings_for(
        corpus, fold=fold, model=model, vision=vision, language=language, recipe=recipe, seed=seed
    )
    folder = Path(out).expanduser() if out else _default_folder(corpus, settings)
    job = Job(RUN, folder, settings)
    finished = job.already_finished()
    remember(corpus)
    if finished:
        note(f"{folder} is already trained.")
        return Run.load(folder)
    with job.working(), threads_for(settings.recipe):
        if job.begun:
            note(f"Resuming {folder}.")
        job.begin(settings)
        record = _record(corpus, settings, folder)
        run, actions, curves = (
            _train_objects(record, settings.recipe, training, job, where)
            if isinstance(settings.recipe, ObjectRecipe)
            else _train_on_frames(record, settings.recipe, training, job, where, vision_from)
        )
        weights = tensor_bytes(run.cpu().state_dict())
        run.record = run.record.model_copy(
            update={"curves": curves, "weights_sha256": hashlib.sha256(weights).hexdigest()}
        )
        metrics = headline(run, corpus, actions, files)
        job.put(WEIGHTS, weights)
        job.put(METRICS, json.dumps(metrics, indent=1).encode())
        job.put(RECORD, run.record.model_dump_json().encode())  # last: it marks the run whole
    return run


def newest_corpus() -> Path:
    """The corpus under `corpora/` that was finished last."""
    manifests = list(Path("corpora").glob(f"*/{MANIFEST}"))
    if not manifests:
        raise NicoError(
            "there is no finished corpus under corpora/; name one, or run `nico generate`."
        )
    return max(manifests, key=lambda path: path.stat().st_mtime_ns).parents[1]


def reserved_phrasings(scenario: Scenario | None) -> list[str]:
    """Those that only tests may use, and that training must therefore not make up."""
    skills = scenario.skills.values() if isinstance(scenario, OpenScenario) else ()
    return [phrasing for skill in skills for phrasing in skill.reserved]


def _train_on_frames(
    record: Record,
    recipe: Recipe,
    training: Sequence[Episode],
    job: Job,
    device: torch.device,
    lender: Run | None,
) -> Trained:
    record = record.model_copy(
        update={"choice": best_alternative(record, recipe, training, job.scratch)}
    )
    run, curves = CaeRun(record, job.folder).to(device), {}
    if run.vision and lender:
        _borrow_vision(run, lender)
        curves["vision"] = lender.record.curves["vision"]
    elif run.vision:
        curves["vision"] = fit_vision(run, training, job.scratch / "vision.safetensors")
    actions = run.actions(training)
    curves["paired"] = fit_paired(run, training, actions, job.scratch / "paired.safetensors")
    return run, actions[recalled_rows(len(training))], curves


def _train_objects(
    record: Record,
    recipe: ObjectRecipe,
    training: Sequence[Episode],
    job: Job,
    device: torch.device,
) -> Trained:
    corpus, reserved = training[0].corpus, reserved_phrasings(record.scenario)
    primer = Primer(training, reserved, recipe.rewordings, record.seed)
    height, width, _ = corpus.columns[EYE].shape
    facts = ObjectFacts(
        joint_names=list(corpus.columns[ACTION].names or ()),
        width=width,
        height=height,
        words=primer.words,
        foreign_words=primer.foreign_words,
        join=list(next(iter(primer.seams.joins), ())),
        closers=primer.seams.closers,
        openers=primer.seams.openers,
    )
    run = ObjectRun(record.model_copy(update={"objects": facts}), job.folder)
    curves = fit_objects(run, recipe, training, primer, job.scratch, device)
    return run, run.actions(training[recalled_rows(len(training))]), curves


def _record(corpus: Corpus, settings: Settings, folder: Path) -> Record:
    training, _ = corpus.split(settings.fold)
    sentences = {sentence for episode in training for sentence in episode.descriptions}
    features = {"objects": 0, "separated": feature_count(True), "regular": feature_count(False)}
    return Record(
        **dict(settings),
        corpus=[public_place(corpus, folder)],
        scenario=corpus.scenario,
        vocabulary=corpus.manifest.vocabulary,
        sentence_length=max(len(corpus.lexicon.cut(sentence)) for sentence in sentences),
        horizon=max(episode.length for episode in training),
        joints=corpus.columns[STATE].shape[0],
        features=features[settings.vision]
        if settings.vision
        else corpus.columns[FEATURES].shape[0],
    )


def _borrow_vision(run: CaeRun, lender: Run) -> None:
    wanted = Settings(**{key: getattr(run.record, key) for key in Settings.model_fields})
    changes = differences(lender.record, wanted.model_copy(update={"model": lender.record.model}))
    if changes or not isinstance(lender, CaeRun):
        raise NicoError(f"the CAE of {lender.folder} was learnt with {'; '.join(changes)}.")
    run.require_vision().load_state_dict(lender.require_vision().state_dict())


def _default_folder(corpus: Corpus, settings: Settings) -> Path:
    """Another corpus of the same name gets its hash added."""
    name = name_for(corpus, settings)
    if Job(RUN, Path("runs", name), settings).clashes():
        name += "-" + hashlib.sha256(settings.model_dump_json().encode()).hexdigest()[:6]
    return Path("runs", name)
