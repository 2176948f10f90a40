"""A run of the PVAE that finds objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from dataset.corpus import Corpus, Episode
from dataset.display.pictures import Mark
from dataset.plumbing.errors import NicoError
from dataset.storage.columns import EYE
from pvae.objects.body import Body, embodiment_with
from pvae.objects.describing import Deeds, Describer, Phrases, deeds_in
from pvae.objects.language.hearing import Clause, Hearing
from pvae.objects.language.thesaurus import Encoder
from pvae.objects.language.understanding import cast, objects_meant
from pvae.objects.moving.planning import measure, movements, poses_of
from pvae.objects.networks import Networks, Traces
from pvae.objects.performer import ObjectPerformer
from pvae.objects.seeing.scene import Scenes, marks
from pvae.objects.watching import Outing, outings_in, watch
from pvae.paired import Actions
from pvae.performing import Witnessed
from pvae.record import Record
from pvae.recurrent import Latent
from pvae.run import Run
from pvae.whereabouts import find_encoder

CHUNK = 64  # episodes at a time
PROPOSED = 4000  # sentences at a time


@dataclass(frozen=True)
class Watched(Actions):
    """Episodes, with what the model saw as each of their steps began. `features` is empty."""

    steps: Sequence[Tensor]  # for each episode, its rows in those below
    traces: Traces
    scenes: Scenes
    measures: Tensor

    def __getitem__(self, rows: Tensor | slice) -> "Watched":
        return replace(
            self,
            joints=self.joints[rows],
            features=self.features[rows],
            commands=self.commands[rows],
            lengths=self.lengths[rows],
            steps=[self.steps[row] for row in torch.arange(len(self))[rows]],
        )


class ObjectRun(Run):
    def __init__(self, record: Record, folder: Path) -> None:
        super().__init__(record, folder)
        facts = record.objects
        if not facts or not (embodiment := embodiment_with(facts.joint_names)):
            raise NicoError(f"{folder} has no record of a robot that this release knows.")
        self.facts = facts
        with self.seeded():
            self.networks = Networks(
                Body(embodiment, facts.width, facts.height),
                joints=record.joints,
                words=2 + len(facts.words) + len(facts.foreign_words),
                phrases=len(self.tokens),
                variational=record.model == "pvae",
            ).eval()
        encoder = self._encoder if record.language else None
        self.hearing = Hearing(facts, record.vocabulary, self.networks.splitter, encoder)

    @property
    def joint_range(self) -> Tensor:
        return self.networks.range_rad.diff(dim=0)[0].clamp(min=1e-6)

    def require_readable(self, corpus: Corpus) -> None:
        super().require_readable(corpus)
        height, width, _ = corpus.columns[EYE].shape
        if abs(width * self.facts.height / (height * self.facts.width) - 1) > 0.02:
            raise NicoError(
                f"{corpus.location} has pictures of another shape than {self.folder} learnt from."
            )

    def actions(self, episodes: Sequence[Episode]) -> Watched:
        self.require_readable(episodes[0].corpus)
        return self._watched(watch(episodes, self.networks.body, told=False))

    def witnessed(self, done: Witnessed) -> Watched:
        return self._watched(iter([outings_in(done, self.networks.body)]))

    @torch.no_grad()
    def say(self, actions: Actions, samples: int = 0, seed: int = 0) -> list[list[Phrases]]:
        watched, generator = _as_watched(actions), torch.Generator().manual_seed(seed)
        size, said = max(PROPOSED // max(samples, 20), 1), []
        for first in range(0, len(watched), size):
            said += self._say(watched[first : first + size], samples, generator)
        return said

    @torch.no_grad()
    def understand(self, sentences: Sequence[str]) -> Tensor:
        """Of each sentence's first step."""
        firsts = (self.hearing.clauses(sentence, guess=True)[0] for sentence in sentences)
        return torch.cat([self.networks.sentence_encoder(own.tokens).mean for own in firsts])

    @torch.no_grad()
    def encode(self, actions: Actions) -> Tensor:
        """Of each episode's first step."""
        watched = _as_watched(actions)
        return self._deeds(watched, torch.stack([own[0] for own in watched.steps])).latents.mean

    @torch.no_grad()
    def predict_joints(self, sentences: Sequence[str], actions: Actions, video: bool) -> Tensor:
        """Of the video it takes the frame in which each step began."""
        nets, watched = self.networks, _as_watched(actions)
        heard = {s: self.hearing.clauses(s, guess=True) for s in set(sentences)}
        tokens = [clause.tokens[0] for sentence in sentences for clause in heard[sentence]]
        rows = torch.stack(
            [
                own[min(number, len(own) - 1) if video else 0]
                for sentence, own in zip(sentences, watched.steps, strict=True)
                for number in range(len(heard[sentence]))
            ]
        )
        padded, scenes = (
            torch.nn.utils.rnn.pad_sequence(tokens, batch_first=True),
            watched.scenes[rows],
        )
        objects = cast(nets.listener(padded, scenes), scenes.present).objects
        moved = movements(
            nets, nets.sentence_encoder(padded).mean, scenes, watched.measures[rows], objects
        )
        ends = accumulate((len(heard[sentence]) for sentence in sentences), initial=0)
        frames, predicted = torch.arange(watched.commands.shape[1]), []
        for first, end in pairwise(ends):
            poses = torch.cat([poses_of(moved, row) for row in range(first, end)])
            predicted.append(nets.unscaled(poses[frames.clamp(max=len(poses) - 1)])[1])
        return torch.tensor(np.array(predicted), dtype=torch.float32)

    def performer(self) -> ObjectPerformer:
        return ObjectPerformer(self.networks, self.hearing)

    @torch.no_grad()
    def paraphrase(self, sentence: str, image: np.ndarray) -> str:
        """What it takes a sentence's first step to ask, in the corpus's words. It may refuse."""
        clause, scene, objects = self._first_step(sentence, image)
        deeds = Deeds(
            scene, objects[None], Latent(self.networks.sentence_encoder(clause.tokens).mean, None)
        )
        ((said,),) = self._describer.say(
            deeds, 0, lambda *_: True, torch.Generator().manual_seed(0)
        )
        return self.spell(said)

    @torch.no_grad()
    def gaze(self, sentence: str, image: np.ndarray) -> list[Mark]:
        """The objects in a frame, and their roles in a sentence's first step. It may refuse."""
        _, scene, objects = self._first_step(sentence, image)
        return marks(scene, objects, self.networks.body.size)

    def _first_step(self, sentence: str, image: np.ndarray) -> tuple[Clause, Scenes, Tensor]:
        nets = self.networks
        clause, scene = (
            self.hearing.clauses(sentence)[0],
            nets.see(nets.body.prepare(image[None]))[0],
        )
        return clause, scene, objects_meant(nets.listener, clause, scene, None)

    @cached_property
    def _describer(self) -> Describer:
        return Describer(self.networks, self.hearing, self.tokens, self.record.sentence_length + 1)

    def _encoder(self) -> Encoder:
        needed = self.record.language
        if needed is None:
            raise ValueError("this run has no pretrained encoder")
        encoder = Encoder(find_encoder(self.folder, needed.name, needed.sha256))
        if encoder.sha256 != needed.sha256:
            raise NicoError(
                f"{needed.name} has other weights than those that {self.folder} was trained with "
                f"(SHA-256 {needed.sha256[:12]}…). Restore those, or train again."
            )
        return encoder

    @torch.no_grad()
    def _watched(self, episodes: Iterator[list[Outing]]) -> Watched:
        nets = self.networks
        counts: list[int] = []
        commands, firsts, parts = [], [], []
        while chunk := list(islice(episodes, CHUNK)):
            steps = list(chain(*chunk))
            scenes, outlines = nets.see(torch.cat([step.pictures([0]) for step in steps]))
            parts.append((nets.traces(steps), scenes, measure(nets, scenes, outlines)))
            counts += map(len, chunk)
            commands += [np.concatenate([step.commands_rad for step in own]) for own in chunk]
            firsts += [own[0].joints_rad[:1] for own in chunk]
        lengths, traces, seen, measures = list(map(len, commands)), *zip(*parts, strict=True)
        padded = [own[np.arange(max(lengths)).clip(max=len(own) - 1)] for own in commands]
        joined = Scenes.joined(seen).trimmed()
        return Watched(
            joints=torch.tensor(np.array(firsts), dtype=torch.float32),
            features=torch.empty(len(counts), 0, 0),
            commands=torch.tensor(np.array(padded), dtype=torch.float32),
            lengths=torch.tensor(lengths),
            steps=torch.arange(sum(counts)).split(counts),
            traces=Traces(*map(torch.cat, zip(*traces, strict=True))),
            scenes=joined,
            measures=torch.cat(measures)[:, : joined.present.shape[1]],
        )

    def _deeds(self, watched: Watched, rows: Tensor) -> Deeds:
        traces = Traces(*(part[rows] for part in watched.traces))
        return deeds_in(self.networks, traces, watched.scenes[rows])

    def _say(
        self, watched: Watched, samples: int, generator: torch.Generator
    ) -> list[list[Phrases]]:
        seams, cut = self.facts, self.hearing.cut
        inner = [(n > 0, n < len(own) - 1) for own in watched.steps for n in range(len(own))]

        def fits(row: int, phrases: Phrases) -> bool:
            """Within a sentence a step can't have "please", or other words for a whole one."""
            if not phrases or "…" in phrases:
                return False
            follows, leads = inner[row] if seams.join else (False, False)
            return (not follows or cut(phrases[0])[0] in seams.openers) and (
                not leads or cut(phrases[-1])[-1] in seams.closers
            )

        deeds = self._deeds(watched, torch.cat(list(watched.steps)))
        said, join = iter(self._describer.say(deeds, samples, fits, generator)), tuple(seams.join)
        return [
            [
                sum((join + clause for clause in rest), first)
                for first, *rest in zip(*islice(said, len(own)), strict=True)
            ]
            for own in watched.steps
        ]


def _as_watched(actions: Actions) -> Watched:
    if not isinstance(actions, Watched):
        raise TypeError("these actions were read by another kind of run")
    return actions
