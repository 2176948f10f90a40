"""Saying what was done: the speaker proposes sentences, and the listener checks each."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from pvae.inputs import Tokens
from pvae.objects.language.hearing import Hearing
from pvae.objects.language.listener import TWO_ROLES, others
from pvae.objects.networks import Networks, Traces
from pvae.objects.seeing.scene import Scenes, pick
from pvae.recurrent import Latent

Phrases = tuple[str, ...]
PROPOSALS, HEAT = 24, 0.75  # for the likeliest sentence
SPARE = 2  # proposals for each drawn sentence
CHECK_WEIGHT = 20  # on the listener's log chances, beside the speaker's
WARINESS = 0.4  # a speaker needs wider margins than a listener, who knows that something is meant
CLEARLY = 0.7  # the chance, above which a drawn sentence passes the check
SAME_SKILL = 0.35  # of the distance between unrelated latents, within which two agree


class Deeds(NamedTuple):
    """What was done in each of N scenes."""

    scenes: Scenes
    objects: Tensor  # (N, 2), as in `Cast`
    latents: Latent


def deeds_in(nets: Networks, traces: Traces, scenes: Scenes) -> Deeds:
    """The first object is the one that the hand came down to. The encoder picks the other."""
    first = scenes.distances(traces.visited[:, 0]).argmin(1)
    logits, each = nets.action_encoder(traces.samples, traces.frames, traces.aimed, scenes, first)
    choice = logits.argmax(1)
    return Deeds(
        scenes, torch.stack([first, choice - 1], 1), each.of(lambda part: pick(part, choice))
    )


class Describer:
    def __init__(self, networks: Networks, hearing: Hearing, tokens: Tokens, length: int) -> None:
        self._nets, self._hearing, self._tokens, self._length = networks, hearing, tokens, length

    def say(
        self,
        deeds: Deeds,
        samples: int,
        fits: Callable[[int, Phrases], bool],
        generator: torch.Generator,
    ) -> list[list[Phrases]]:
        """For each deed the best sentence, or `samples` drawn ones.

        `fits` tells whether a sentence may stand in a deed's place among its episode's steps.
        """
        count, speaker = SPARE * samples or PROPOSALS, self._nets.speaker
        topics = speaker.topics(deeds.scenes, deeds.objects).repeat_interleave(count, 0)
        latents = deeds.latents.repeated(count)
        tokens, logs = speaker.sample(
            latents.sample(generator) if samples else latents.mean,
            topics,
            self._length,
            1 if samples else HEAT,
            generator,
        )
        rows = torch.arange(len(deeds.objects)).repeat_interleave(count)
        unique, inverse = torch.column_stack([rows, tokens]).unique(dim=0, return_inverse=True)
        said = self._tokens.decode(unique[:, 1:])
        allowed = torch.tensor(
            [fits(row, own) for row, own in zip(unique[:, 0].tolist(), said, strict=True)]
        )
        checks = (self._checks(deeds, unique[:, 0], said) - 10 * ~allowed)[inverse].view(-1, count)
        if samples:
            # Those that pass come first, as they were drawn, and again if they are too few.
            passed = checks.exp() >= CLEARLY
            order = checks.where(~passed, 1).argsort(dim=1, descending=True, stable=True)
            usable = passed.sum(1, keepdim=True)
            chosen = order.gather(1, torch.arange(samples) % usable.where(usable > 0, count))
        else:
            chosen = (CHECK_WEIGHT * checks.clamp(max=-0.02) + logs.view(-1, count)).argmax(
                1, keepdim=True
            )
        return [
            [said[n] for n in own] for own in inverse.view(-1, count).gather(1, chosen).tolist()
        ]

    def _checks(self, deeds: Deeds, rows: Tensor, said: list[Phrases]) -> Tensor:
        """The log chance that a listener would take each sentence for the deed in its row."""
        nets, hearing = self._nets, self._hearing
        tokens = hearing.vocabulary.encode([hearing.cut(" ".join(own)) for own in said]).long()
        scenes, (first, second) = deeds.scenes[rows], deeds.objects[rows].T
        heard = nets.listener(tokens, scenes, WARINESS)
        other = pick(heard.wins(1, others(scenes.present, first)), second).where(second >= 0, -10)
        left_out = (second >= 0) & (scenes.present.sum(1) > 2)
        wins = pick(heard.wins(0, scenes.present), first) + other.where(
            heard.gain > TWO_ROLES, -3.0 * left_out
        )
        apart = (nets.sentence_encoder(tokens).mean - deeds.latents.mean[rows]).norm(dim=1)
        # "The leftmost bowl" is only said where there is another bowl.
        compares = (1 - heard.spoils[..., 0, 1].exp()) + (1 - heard.spoils[..., 1, 0].exp())
        rivals = (heard.fits.exp() * scenes.present[:, None]).sum(2) - 1
        wins = wins - (compares * (1 - rivals).relu()).sum(1)
        return wins - 4 * (apart / nets.latent_spread - SAME_SKILL).relu()
