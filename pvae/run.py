"""A trained model and its folder: `run.json`, `model.safetensors` and `metrics.json`."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from pydantic import Field
from torch import Tensor, nn

from dataset.corpus import Corpus, Episode
from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import UNFINISHED
from dataset.plumbing.records import parse
from dataset.storage.columns import EYE, FEATURES, STATE
from dataset.storage.manifest import MAX_EPISODE_FRAMES
from dataset.tasks.curriculum import Scenario
from dataset.tasks.lexicon import Lexicon
from dataset.tasks.listed.language import Language
from dataset.tasks.listed.scenario import ListedScenario
from pvae.architectures import architecture_of
from pvae.inputs import Tokens, load_actions
from pvae.optimisation import Curve
from pvae.paired import Actions
from pvae.recipes import Frozen, ModelName, Recipe, Size, VisionName
from pvae.vision import Vision
from pvae.whereabouts import find_corpus

FORMAT_VERSION = 2
RECORD, WEIGHTS, METRICS = "run.json", "model.safetensors", "metrics.json"
BATCH = 256


class Settings(Frozen):
    """What was asked for. Two runs of one command have equal settings."""

    corpus_sha256: str = Field(pattern="^[0-9a-f]{64}$")
    fold: int
    model: ModelName
    vision: VisionName | None  # None where the corpus has features of its own
    recipe: Recipe
    seed: int


class Record(Settings):
    """All that is known of a run but its weights."""

    format_version: int = FORMAT_VERSION
    corpus: list[str] = Field(min_length=1)  # where to look for it, from the run's folder
    scenario: Scenario | None
    vocabulary: list[str] = Field(max_length=100_000)
    sentence_length: Size
    horizon: int = Field(ge=2, le=MAX_EPISODE_FRAMES)
    joints: Size
    features: int = Field(ge=1, le=100_000)
    curves: dict[str, Curve] = Field(default_factory=dict)
    weights_sha256: str | None = None  # version 1 has none


def read_record(folder: Path) -> Record:
    return parse(Record, (folder / RECORD).read_bytes(), folder / RECORD, FORMAT_VERSION)


class Run(nn.Module):
    """A model that describes episodes and plans actions."""

    def __init__(self, record: Record, folder: Path) -> None:
        super().__init__()
        self.record, self.folder = record, folder
        self.tokens = Tokens(Lexicon(record.vocabulary, verbatim=record.scenario is None))
        recipe, variational = record.recipe, record.model == "pvae"
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(record.seed)  # torch.manual_seed seeds GPUs too
            self.vision = (
                Vision(recipe.vision, record.vision == "separated") if record.vision else None
            )
            self.paired = architecture_of(recipe)(
                recipe,
                words=len(self.tokens),
                joints=record.joints,
                features=record.features,
                variational=variational,
            )

    @classmethod
    def load(cls, folder: str | Path) -> "Run":
        """Open a finished run, on the CPU."""
        folder = Path(folder).expanduser()
        if not (folder / RECORD).is_file():
            if (folder / UNFINISHED).exists():
                raise NicoError(f"{folder} is unfinished; run the command that began it again.")
            raise NicoError(f"{folder} is no run: it has no {RECORD}. `nico train` makes one.")
        run = cls(read_record(folder), folder)
        try:
            run._load_weights((folder / WEIGHTS).read_bytes())
        except (safetensors.SafetensorError, RuntimeError, OSError, ValueError) as error:
            raise _damaged(folder / WEIGHTS, error) from None
        return run

    def _load_weights(self, data: bytes) -> None:
        if self.record.weights_sha256 not in (None, hashlib.sha256(data).hexdigest()):
            raise ValueError(f"its SHA-256 is not the one in {RECORD}")
        self.load_state_dict(safetensors.torch.load(data))
        # All that can be checked without a hash: layers start at random, and none learns to be 0.
        for name, weights in self.named_parameters():
            if not weights.any() or not weights.isfinite().all():
                raise ValueError(f"{name} is all zeros, or not finite")

    @property
    def metrics(self) -> dict[str, Any]:
        """The evaluation that training ended with."""
        try:
            stored = json.loads((self.folder / METRICS).read_bytes())
            return {key: stored[key] for key in ("describe", "nrmse", "execute")} | stored
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise _damaged(self.folder / METRICS, error) from None

    def open_corpus(self, location: str | Path | Corpus | None = None) -> Corpus:
        """The corpus at a location, or else the one that the run was trained on."""
        if location is None:
            return find_corpus(self.folder, self.record.corpus, self.record.corpus_sha256)
        return location if isinstance(location, Corpus) else Corpus(location)

    def require_readable(self, corpus: Corpus) -> None:
        record = self.record
        needs = {STATE: (record.joints,)} | (
            {EYE: None} if self.vision else {FEATURES: (record.features,)}
        )
        for name, shape in needs.items():
            if name not in corpus.columns or shape not in (None, corpus.columns[name].shape):
                raise NicoError(
                    f"{corpus.location} has no {name} like the one this run learnt from."
                )

    def require_vision(self) -> Vision:
        """The run's CAE."""
        if self.vision is None:
            raise NicoError(
                f"{self.folder} learnt from a corpus's features, so it can't see images."
            )
        return self.vision

    def actions(self, episodes: Sequence[Episode]) -> Actions:
        """Episodes of one corpus, as this model sees them."""
        corpus = episodes[0].corpus
        self.require_readable(corpus)
        return load_actions(
            corpus,
            episodes,
            self.vision,
            stride=self.record.recipe.stride,
            horizon=self.record.horizon,
        )

    def describe(self, episode: Episode, samples: int = 0, seed: int = 0) -> list[str]:
        """The likeliest sentence for an episode, or `samples` drawn ones."""
        return [
            self.spell(phrases) for phrases in self.say(self.actions([episode]), samples, seed)[0]
        ]

    @torch.no_grad()
    def say(self, actions: Actions, samples: int = 0, seed: int = 0) -> list[list[tuple[str, ...]]]:
        """For each action, the phrases of its likeliest sentence or of `samples` drawn ones."""
        decoder, length = self.paired.language_decoder, self.record.sentence_length + 1
        generator, count, said = torch.Generator().manual_seed(seed), max(samples, 1), []
        for first in range(0, len(actions), BATCH):
            latent = self.paired.encode_actions(actions[first : first + BATCH])
            if samples:
                tokens = decoder.sample(latent.repeated(count).sample(generator), length, generator)
            else:
                tokens = decoder.likeliest(latent.mean, length)
            said += self.tokens.decode(tokens)
        return [said[first : first + count] for first in range(0, len(said), count)]

    def spell(self, phrases: tuple[str, ...]) -> str:
        """Phrases as a sentence, with the scenario's own punctuation where it has that sentence."""
        return self._spellings.get(phrases) or " ".join(phrases)

    @torch.no_grad()
    def understand(self, sentences: Sequence[str]) -> Tensor:
        """The latents (B, Z) of sentences."""
        return self.paired.encode_sentences(self.tokens.encode(sentences)).mean

    @torch.no_grad()
    def see(self, image: np.ndarray) -> Tensor:
        """The features (1, F) of a frame (H, W, 3)."""
        vision = self.require_vision()
        return vision(vision.prepare(image[None]))

    @torch.no_grad()
    def plan(self, sentence: str, image: np.ndarray, joints_rad: np.ndarray) -> np.ndarray:
        """Commands (horizon, J) from a sentence, the first frame and the first pose alone."""
        latent = self.understand([sentence])
        first_pose = torch.tensor(joints_rad[None], dtype=torch.float32)
        return self.paired.plan(latent, first_pose, self.see(image), self.record.horizon)[0].numpy()

    @torch.no_grad()
    def perform(
        self, sentence: str, joints_rad: np.ndarray, look: Callable[[], np.ndarray]
    ) -> Iterator[np.ndarray]:
        """A command (J,) for each frame from a first pose on, without end.

        `look` gives the present frame (H, W, 3). It is called only when the model needs one.
        """
        latent = self.understand([sentence])
        first_pose = torch.tensor(joints_rad[None], dtype=torch.float32)
        for command in self.paired.perform(
            latent, first_pose, lambda: self.see(look()), self.record.horizon
        ):
            yield command[0].numpy()

    @cached_property
    def language(self) -> Language | None:
        scenario = self.record.scenario
        return Language(scenario) if isinstance(scenario, ListedScenario) else None

    @cached_property
    def _spellings(self) -> dict[tuple[str, ...], str]:
        meanings = self.language.meanings() if self.language else []
        wordings = (
            w for meaning in meanings if self.language for w in self.language.wordings(meaning)
        )
        return {self.tokens.lexicon.cut(wording): wording for wording in wordings}


def _damaged(path: Path, error: Exception) -> NicoError:
    cause = str(error).splitlines()[0]
    return NicoError(f"{path} is missing or damaged ({cause}). Copy the run again, or train anew.")
