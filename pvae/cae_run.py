"""A run of the paper's model, whose LSTMs take a CAE's features of whole frames."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import ceil
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from dataset.corpus import Episode
from dataset.plumbing.errors import NicoError
from pvae.architectures import architecture_of
from pvae.inputs import load_actions
from pvae.paired import Actions
from pvae.performing import Moment, Senses, WayBack, Witnessed
from pvae.recipes import Recipe
from pvae.record import Record
from pvae.run import BATCH, Run
from pvae.vision import Vision


class CaeRun(Run):
    def __init__(self, record: Record, folder: Path) -> None:
        super().__init__(record, folder)
        recipe, variational = record.recipe, record.model == "pvae"
        if not isinstance(recipe, Recipe):
            raise TypeError("this record is of another kind of run")
        self.recipe = recipe = (recipe, *recipe.alternatives)[record.choice]
        with self.seeded():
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

    @property
    def joint_range(self) -> Tensor:
        return self.paired.joint_range

    def require_vision(self) -> Vision:
        """The run's CAE."""
        if self.vision is None:
            raise NicoError(
                f"{self.folder} learnt from a corpus's features, so it can't see images."
            )
        return self.vision

    def actions(self, episodes: Sequence[Episode]) -> Actions:
        corpus = episodes[0].corpus
        self.require_readable(corpus)
        return load_actions(
            corpus,
            episodes,
            self.vision,
            stride=self.recipe.stride,
            horizon=self.record.horizon,
        )

    def witnessed(self, done: Witnessed) -> Actions:
        stride, length = self.recipe.stride, len(done.joints_rad)
        frames = np.arange(ceil(max(self.record.horizon, length) / stride) * stride).clip(
            max=length - 1
        )
        joints, commands = (
            torch.tensor(own[frames], dtype=torch.float32)[None]
            for own in (done.joints_rad, done.commands_rad)
        )
        features = torch.cat([self.see(done.image(frame)) for frame in frames[::stride]])
        return Actions(joints[:, ::stride], features[None], commands, torch.tensor([length]))

    @torch.no_grad()
    def say(self, actions: Actions, samples: int = 0, seed: int = 0) -> list[list[tuple[str, ...]]]:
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

    @torch.no_grad()
    def understand(self, sentences: Sequence[str]) -> Tensor:
        return self.paired.encode_sentences(self.tokens.encode(sentences)).mean

    @torch.no_grad()
    def see(self, image: np.ndarray) -> Tensor:
        """The features (1, F) of a frame (H, W, 3)."""
        vision = self.require_vision()
        return vision(vision.prepare(image[None]))

    @torch.no_grad()
    def encode(self, actions: Actions) -> Tensor:
        return self.paired.encode_actions(actions).mean

    @torch.no_grad()
    def predict_joints(self, sentences: Sequence[str], actions: Actions, video: bool) -> Tensor:
        predicted = []
        for first in range(0, len(actions), BATCH):
            part, latent = (
                actions[first : first + BATCH],
                self.understand(sentences[first : first + BATCH]),
            )
            features = part.features if video else part.features[:, :1].expand_as(part.features)
            predicted.append(self.paired.act(latent, part.joints[:, 0], features))
        return torch.cat(predicted)

    def performer(self) -> "CaePerformer":
        return CaePerformer(self)


class CaePerformer:
    """The paper's movements end away from home, so it retraces one before it begins the next."""

    def __init__(self, run: CaeRun) -> None:
        self._run = run
        self._way_back = WayBack()

    @torch.no_grad()
    def perform(self, sentence: str, sense: Callable[[], Senses]) -> Iterator[Moment]:
        run, horizon = self._run, self._run.record.horizon
        latent = run.understand([sentence])
        yield from (Moment(own, returning=True) for own in self._way_back.take())
        first_pose = torch.tensor(self._way_back.add(sense().joints_rad)[None], dtype=torch.float32)
        commands = run.paired.perform(latent, first_pose, lambda: run.see(sense().image), horizon)
        for command in islice(commands, horizon):
            yield Moment(self._way_back.add(command[0].numpy()))
