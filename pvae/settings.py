"""From the options of `train` to a run's settings, and to the name of its folder."""

from pathlib import Path
from typing import Literal

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.storage.columns import ACTION, EYE
from dataset.tasks.scenario_file import load_scenario
from pvae.objects.body import embodiment_with
from pvae.objects.language.thesaurus import Encoder
from pvae.recipes import ModelName, ObjectRecipe, Recipe, RecipeName, VisionName, named_recipes
from pvae.record import Pretrained, Settings
from pvae.whereabouts import remember_folder

LEARNT = "learnt"
PAPERS_SCENARIOS = ("colours-3", "colours-6")


def settings_for(
    corpus: Corpus,
    *,
    fold: int,
    model: ModelName,
    vision: VisionName | Literal["auto"],
    language: str,
    recipe: RecipeName | Recipe | ObjectRecipe,
    seed: int,
) -> Settings:
    chosen = _usual_vision(corpus, recipe, language) if vision == "auto" else vision
    if chosen == "objects" and not _has_known_robot(corpus):
        raise NicoError(
            f"--vision objects and --language need the eye's pictures and NICO's own joints in "
            f"radians, and {corpus.location} lacks them."
        )
    if chosen != "objects" and language != LEARNT:
        raise NicoError(
            "--language needs --vision objects; the paper's model learns its own words."
        )
    seen = chosen if EYE in corpus.columns else None
    own = named_recipes(seen).get(recipe) if isinstance(recipe, str) else recipe
    if own is None or (seen == "objects") != isinstance(own, ObjectRecipe):
        raise NicoError(f"this recipe doesn't go with --vision {chosen}.")
    return Settings(
        corpus_sha256=corpus.fingerprint,
        fold=fold,
        model=model,
        vision=seen,
        recipe=own,
        seed=seed,
        language=None if language == LEARNT else _pretrained(language),
    )


def name_for(corpus: Corpus, settings: Settings) -> str:
    """The corpus's name, and each setting that is not the default."""
    named = named_recipes(settings.vision)
    recipe = next((name for name, known in named.items() if known == settings.recipe), "custom")
    language = Path(settings.language.name).name if settings.language else None
    options = [
        f"fold-{settings.fold}",
        settings.model,
        settings.vision,
        language,
        recipe,
        f"seed-{settings.seed}",
    ]
    vision = _usual_vision(corpus, "paper" if recipe == "paper" else "fast", language or LEARNT)
    usual = ("fold-0", "pvae", vision, None, "fast", "seed-0")
    return "-".join(
        [Path(corpus.location).resolve().name, *(str(o) for o in options if o not in usual)]
    )


def _usual_vision(
    corpus: Corpus, recipe: RecipeName | Recipe | ObjectRecipe, language: str
) -> VisionName:
    """The paper's, for its experiments and its recipes and where no other can be used."""
    if language != LEARNT or isinstance(recipe, ObjectRecipe):
        return "objects"
    if recipe != "fast" or not _has_known_robot(corpus):
        return "separated"
    return "separated" if corpus.scenario in [*map(load_scenario, PAPERS_SCENARIOS)] else "objects"


def _has_known_robot(corpus: Corpus) -> bool:
    in_radians = corpus.manifest.units.get(ACTION) == "rad"
    return (
        EYE in corpus.columns and in_radians and bool(embodiment_with(corpus.columns[ACTION].names))
    )


def _pretrained(name: str) -> Pretrained:
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return Pretrained(name=name, sha256=Encoder(name).sha256)
    sha256 = Encoder(str(folder)).sha256
    remember_folder(folder, sha256)
    return Pretrained(name=folder.resolve().name, sha256=sha256)
