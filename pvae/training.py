"""Training a run from a corpus."""

import hashlib
import json
from pathlib import Path

from dataset.corpus import Corpus
from dataset.plumbing.console import note
from dataset.plumbing.errors import NicoError
from dataset.plumbing.jobs import Job, Product
from dataset.plumbing.records import differences
from dataset.skills.library import SkillFiles, known_words, read_skill_files
from dataset.storage.columns import EYE, FEATURES, STATE
from dataset.storage.manifest import MANIFEST
from pvae.cae_run import CaeRun
from pvae.evaluation import headline
from pvae.optimisation import pick_device, tensor_bytes, threads_for
from pvae.recipes import ModelName, Recipe, RecipeName, VisionName, named_recipes
from pvae.record import RECORD, Record, Settings, read_record
from pvae.run import METRICS, WEIGHTS, Run
from pvae.stages import fit_paired, fit_vision
from pvae.vision import feature_count
from pvae.whereabouts import fingerprint, public_place, remember

RUN = Product(noun="run", last_file=RECORD, read_finished=read_record, start_model=Settings)


def train(
    corpus: str | Path | Corpus,
    out: str | Path | None = None,
    *,
    fold: int = 0,
    model: ModelName = "pvae",
    vision: VisionName = "separated",
    recipe: RecipeName | Recipe = "fast",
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
    settings = Settings(
        corpus_sha256=fingerprint(corpus),
        fold=fold,
        model=model,
        vision=vision if EYE in corpus.columns else None,
        recipe=named_recipes(EYE in corpus.columns)[recipe] if isinstance(recipe, str) else recipe,
        seed=seed,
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
        run, curves = CaeRun(_record(corpus, settings, folder), folder).to(where), {}
        if run.vision and vision_from:
            _borrow_vision(run, settings, vision_from)
            curves["vision"] = vision_from.record.curves["vision"]
        elif run.vision:
            curves["vision"] = fit_vision(run, training, job.scratch / "vision.safetensors")
        actions = run.actions(training)
        curves["paired"] = fit_paired(run, training, actions, job.scratch / "paired.safetensors")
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


def _record(corpus: Corpus, settings: Settings, folder: Path) -> Record:
    training, _ = corpus.split(settings.fold)
    sentences = {sentence for episode in training for sentence in episode.descriptions}
    separated = settings.vision == "separated"
    return Record(
        **dict(settings),
        corpus=[public_place(corpus, folder)],
        scenario=corpus.scenario,
        vocabulary=corpus.manifest.vocabulary,
        sentence_length=max(len(corpus.lexicon.cut(sentence)) for sentence in sentences),
        horizon=max(episode.length for episode in training),
        joints=corpus.columns[STATE].shape[0],
        features=feature_count(separated) if settings.vision else corpus.columns[FEATURES].shape[0],
    )


def _borrow_vision(run: Run, settings: Settings, lender: Run) -> None:
    if changes := differences(
        lender.record, settings.model_copy(update={"model": lender.record.model})
    ):
        raise NicoError(f"the CAE of {lender.folder} was learnt with {'; '.join(changes)}.")
    run.require_vision().load_state_dict(lender.require_vision().state_dict())


def _default_folder(corpus: Corpus, settings: Settings) -> Path:
    """A name from the settings. Another corpus of the same name gets its hash added."""
    named = named_recipes(EYE in corpus.columns)
    recipe = next((name for name, known in named.items() if known == settings.recipe), "custom")
    options = [
        f"fold-{settings.fold}",
        settings.model,
        settings.vision,
        recipe,
        f"seed-{settings.seed}",
    ]
    usual = ("fold-0", "pvae", "separated", None, "fast", "seed-0")
    name = "-".join(
        [Path(corpus.location).resolve().name, *(str(o) for o in options if o not in usual)]
    )
    if Job(RUN, Path("runs", name), settings).clashes():
        name += "-" + hashlib.sha256(settings.model_dump_json().encode()).hexdigest()[:6]
    return Path("runs", name)
