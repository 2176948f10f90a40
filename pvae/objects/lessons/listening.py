"""The lessons in telling a sentence's steps apart, and which objects each means."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from pvae.objects.language.listener import TWO_ROLES, Heard, others, reference_losses, second_role
from pvae.objects.language.sentences import Kind
from pvae.objects.lessons.course import CHUNK, GROUP, Course, Losses

NEAR = 0.45  # the spread of the distance from where the hand was heading to a second object
HEARD = 8  # of a step's sentences, to settle its second object


class Seconds(NamedTuple):
    """The second object of each of N steps."""

    named: Tensor  # (N,): whether its sentences name one
    objects: Tensor  # (N,), as in `Cast`
    chances: Tensor  # (N, M)


def listening(course: Course, batch: int) -> Losses:
    return _lesson(course, batch, _nearness(course), tie_weight=0.02)


def relistening(course: Course, batch: int) -> Losses:
    """Now that a step's sentences can be understood, they settle its second object."""
    named, _, chances = second_objects(course)
    nearness = _among_others(course, chances + 1e-3).where(named[:, None], _nearness(course))
    course.nets.listener.heeds_size.fill_(1)
    return _lesson(course, batch, nearness, tie_weight=0.4)


def splitting(course: Course, batch: int) -> Losses:
    splitter = course.nets.splitter
    splitter.note_pairs(course.primer.tokens)

    def losses(generator: torch.Generator) -> dict[str, Tensor]:
        return {"clauses": splitter.loss(*course.moved(*course.primer.to_split(batch, generator)))}

    return losses


@torch.no_grad()
def second_objects(course: Course) -> Seconds:
    generator, nearness, gains, odds = course.generator(), _nearness(course), [], []
    for steps in torch.arange(len(course.steps)).split(CHUNK):
        rows = steps.repeat_interleave(HEARD)
        scenes = course.scenes[rows]
        heard = course.nets.listener(course.primer.of_steps(rows, generator, reworded=0)[0], scenes)
        among = others(scenes.present, course.found.first[rows])
        odds.append(second_role(2 * heard.wins(1, among).clamp(min=-5), among, nearness[steps]))
        gains.append(heard.gain.view(-1, HEARD).mean(1))
    chances, count = torch.cat(odds).softmax(1), course.scenes.present.sum(1)
    named = (torch.cat(gains) > TWO_ROLES) & (count > 1)
    return Seconds(named, chances.argmax(1).where(named | (count == 2), -1), chances)


def _lesson(course: Course, batch: int, nearness: Tensor, tie_weight: float) -> Losses:
    """No training sentence is ambiguous, so breaking ties at random would cost nothing.

    `tie_weight` gives it a price, which only the words that do compare objects are worth.
    """
    primer, first = course.primer, course.found.first
    weights = primer.mean_lengths().square()  # long sentences have the most to teach

    def losses(generator: torch.Generator) -> dict[str, Tensor]:
        steps = course.draw(batch, generator, weights)
        rows = shown = steps.repeat_interleave(GROUP)
        tokens, kinds = primer.of_steps(rows, generator)
        if refused := primer.to_refuse(batch // 2, generator):
            tokens, kinds = _stacked(tokens, refused[0]), torch.cat([kinds, refused[1]])
            shown = torch.cat([rows, steps[: batch // 2]])
        scenes, good = course.viewed(shown, generator), slice(len(rows))
        heard = course.nets.listener(tokens.to(course.device), scenes)
        labels = course.moved(first[rows], kinds[good] == Kind.COMMAND, nearness[steps])
        terms = reference_losses(
            Heard(*(own[good] for own in heard)), scenes.present[good], *labels
        )
        return terms | {
            "kind": functional.cross_entropy(3 * heard.kinds, kinds.to(course.device)),
            "ties": tie_weight * heard.weighing.mean(),
        }

    return losses


def _nearness(course: Course) -> Tensor:
    distances = course.found.scenes.distances(course.traces.aimed)
    return _among_others(course, (-distances.square() / NEAR**2 / 2).exp() + 1e-4)


def _among_others(course: Course, weights: Tensor) -> Tensor:
    """Weights (N, M) scaled to a mean of 1 over the objects that are not a step's first."""
    among = others(course.found.scenes.present, course.found.first)
    weights = weights * among
    return weights * (among.sum(1) / weights.sum(1).clamp(min=1e-9))[:, None]


def _stacked(*parts: Tensor) -> Tensor:
    longest = max(part.shape[1] for part in parts)
    return torch.cat([functional.pad(part, (0, longest - part.shape[1])) for part in parts])
