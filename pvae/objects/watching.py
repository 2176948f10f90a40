"""Episodes as this model gets them: pixels, joints, commands and sentences, a step at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from torch import Tensor

from dataset.corpus import Episode
from dataset.storage.columns import ACTION, EYE, STATE
from pvae.objects.body import Body
from pvae.objects.moving.reaching import outings, visits
from pvae.performing import Witnessed

GLIMPSES = 4  # of the hand on its way to the first object
FIRST_GLIMPSE = 0.45  # as a share of the time that this takes


@dataclass(frozen=True)
class Outing:
    """One step. `frames` gives the first frame and the glimpses, by their place among those."""

    body: Body
    joints_rad: np.ndarray  # (T, J)
    commands_rad: np.ndarray  # (T, J)
    sentences: Sequence[str]
    frames: Callable[[Sequence[int]], np.ndarray]

    @cached_property
    def hand_m(self) -> np.ndarray:
        """(T, 3), as commanded."""
        return self.body.hand_m(self.commands_rad)

    @cached_property
    def visits(self) -> list[slice]:
        return visits(self.hand_m)

    @cached_property
    def visited_m(self) -> np.ndarray:
        """(2, 3): where the hand first came down, and where it last did."""
        ends = self.visits[0], self.visits[-1]
        return np.array([self.body.contact_m(self.commands_rad[visit]) for visit in ends])

    @property
    def aimed_m(self) -> np.ndarray:
        """(3,): where the last visit was heading. It is beyond the visit if that was a stroke."""
        stroke_m = self.hand_m[self.visits[-1]]
        return self.visited_m[1] + stroke_m[-1] - stroke_m[0]

    @cached_property
    def glimpsed(self) -> np.ndarray:
        """The frames that are kept: the first, and some from before anything was touched."""
        shares = np.append(0, np.linspace(FIRST_GLIMPSE, 1, GLIMPSES))
        return (shares * self.visits[0].start).round().astype(int)

    def pictures(self, which: Sequence[int]) -> Tensor:
        """(N, 3, h, w) uint8."""
        return self.body.prepare(self.frames(which))


def watch(episodes: Sequence[Episode], body: Body, *, told: bool) -> Iterator[list[Outing]]:
    """Each episode's steps. Unless it is `told` where they begin, it goes by the hand."""
    corpus = episodes[0].corpus
    for episode, cells in corpus.stream(episodes, [STATE, ACTION, EYE]):
        if not (np.isfinite(cells[STATE]).all() and np.isfinite(cells[ACTION]).all()):
            raise corpus.files.damaged(episode.path, "holds numbers that are not finite")
        spans = [(step.first_frame, step.sentences) for step in episode.steps]
        if not told:
            spans = [(first, ()) for first in outings(body.hand_m(cells[ACTION]))]
        spans = spans or [(0, episode.descriptions)]
        steps = []
        for (first, sentences), (end, _) in pairwise([*spans, (episode.length, ())]):
            files: list[bytes] = []
            frames = partial(_decoded, episode, files)
            own = cells[STATE][first:end], cells[ACTION][first:end]
            steps.append(Outing(body, *own, sentences, frames))
            files += list(cells[EYE][first + steps[-1].glimpsed])
        yield steps


def outings_in(done: Witnessed, body: Body) -> list[Outing]:
    """The steps of what a robot has just done. Of each, only the first frame can be had."""
    hand_m, steps = body.hand_m(done.commands_rad), []
    for first, end in pairwise([*outings(hand_m), len(hand_m)]):
        moving = np.flatnonzero(np.diff(done.commands_rad[first:end], axis=0).any(1))
        span = slice(first, first + 2 + moving.max(initial=0))  # without the wait at its end
        frames = partial(np.take, done.image(first)[None], axis=0)
        steps.append(Outing(body, done.joints_rad[span], done.commands_rad[span], (), frames))
    return steps


def _decoded(episode: Episode, files: list[bytes], which: Sequence[int]) -> np.ndarray:
    return episode.corpus.decode(episode, EYE, np.array(files, object)[list(which)])
