"""A trained model and its folder: `run.json`, `model.safetensors` and `metrics.json`."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from dataset.corpus import Corpus, Episode
from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import UNFINISHED
from dataset.storage.columns import EYE, FEATURES, STATE
from dataset.tasks.lexicon import Lexicon
from dataset.tasks.listed.language import Language
from dataset.tasks.listed.scenario import ListedScenario
from pvae.inputs import Tokens
from pvae.paired import Actions
from pvae.performing import Performer, Witnessed
from pvae.record import RECORD, Record, read_record
from pvae.whereabouts import find_corpus

WEIGHTS, METRICS = "model.safetensors", "metrics.json"
BATCH = 256


class Run(nn.Module, ABC):
    """A model that describes episodes and carries out sentences."""

    def __init__(self, record: Record, folder: Path) -> None:
        super().__init__()
        self.record, self.folder = record, folder
        self.tokens = Tokens(Lexicon(record.vocabulary, verbatim=record.vision is None))

    @classmethod
    def load(cls, folder: str | Path) -> "Run":
        """Open a finished run, on the CPU."""
        from pvae.kinds import untrained  # its kinds are subclasses of this

        folder = Path(folder).expanduser()
        if not (folder / RECORD).is_file():
            if (folder / UNFINISHED).exists():
                raise NicoError(f"{folder} is unfinished; run the command that began it again.")
            raise NicoError(f"{folder} is no run: it has no {RECORD}. `nico train` makes one.")
        run = untrained(read_record(folder), folder)
        try:
            run._load_weights((folder / WEIGHTS).read_bytes())
        except (safetensors.SafetensorError, RuntimeError, OSError, ValueError) as error:
            raise _damaged(folder / WEIGHTS, error) from None
        return run

    @contextmanager
    def seeded(self) -> Iterator[None]:
        """Layers that are made within it start from the run's seed."""
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(
                self.record.seed
            )  # torch.manual_seed seeds GPUs too
            yield

    def _load_weights(self, data: bytes) -> None:
        if self.record.weights_sha256 not in (None, hashlib.sha256(data).hexdigest()):
            raise ValueError(f"its SHA-256 is not the one in {RECORD}")
        self.load_state_dict(safetensors.torch.load(data))
        if self.record.weights_sha256:
            return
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
            {EYE: None} if record.vision else {FEATURES: (record.features,)}
        )
        for name, shape in needs.items():
            if name not in corpus.columns or shape not in (None, corpus.columns[name].shape):
                raise NicoError(
                    f"{corpus.location} has no {name} like the one this run learnt from."
                )

    @property
    @abstractmethod
    def joint_range(self) -> Tensor:
        """(J,): how far each joint ranged in training."""

    @abstractmethod
    def actions(self, episodes: Sequence[Episode]) -> Actions:
        """Episodes of one corpus, as this model sees them."""

    @abstractmethod
    def witnessed(self, done: Witnessed) -> Actions:
        """What the robot has just done, as an episode that this model sees."""

    @abstractmethod
    def say(self, actions: Actions, samples: int = 0, seed: int = 0) -> list[list[tuple[str, ...]]]:
        """For each action, the phrases of its likeliest sentence or of `samples` drawn ones."""

    @abstractmethod
    def understand(self, sentences: Sequence[str]) -> Tensor:
        """The latents (B, Z) of sentences."""

    @abstractmethod
    def encode(self, actions: Actions) -> Tensor:
        """The latents (B, Z) of actions."""

    @abstractmethod
    def predict_joints(self, sentences: Sequence[str], actions: Actions, video: bool) -> Tensor:
        """Commands (B, T, J) from sentences, with the recorded video or its first frame alone."""

    @abstractmethod
    def performer(self) -> Performer:
        """The model at a table of its own."""

    def describe(self, episode: Episode | Witnessed, samples: int = 0, seed: int = 0) -> list[str]:
        """The likeliest sentence for an episode, or `samples` drawn ones."""
        actions = (
            self.actions([episode]) if isinstance(episode, Episode) else self.witnessed(episode)
        )
        return [self.spell(phrases) for phrases in self.say(actions, samples, seed)[0]]

    def spell(self, phrases: tuple[str, ...]) -> str:
        """Phrases as a sentence, with the scenario's own punctuation where it has that sentence."""
        return self._spellings.get(phrases) or " ".join(phrases)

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
