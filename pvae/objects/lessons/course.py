"""The training steps, and what the stages so far have made of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from dataset.plumbing.errors import NicoError
from pvae.objects.language.primer import Primer
from pvae.objects.networks import Networks
from pvae.objects.seeing.outlines import Outlines
from pvae.objects.seeing.pictures import spread
from pvae.objects.seeing.scene import Scenes
from pvae.objects.watching import Outing

Losses = Callable[[torch.Generator], dict[str, Tensor]]
CHUNK = 128  # steps or objects at a time
VIEWS = 4  # of each object, from which later stages get its looks
GROUP = 3  # sentences of each step in a batch
FURTHEST = 0.6  # from a visit to the object that it is taken to be for


@dataclass(frozen=True)
class Found:
    """The objects in each of N steps' first frames."""

    scenes: Scenes  # without looks
    outlines: Outlines
    outline_of: Tensor  # (N, M)
    first: Tensor  # (N,): the object that the hand first came down to
    usable: Tensor  # the steps for which one was found there

    def varied(self, rows: Tensor, generator: torch.Generator) -> tuple[Tensor, Tensor, Tensor]:
        """What `Looks` takes for some outlines, a little shifted, relit, and perhaps mirrored."""
        forms = self.outlines.shifted(rows, generator)[0]
        forms = forms.flip(3) if spread((), generator) > 0 else forms
        gains = 1 + 0.15 * spread((len(rows), 1), generator)
        gains = gains + 0.04 * spread((len(rows), 3), generator).repeat(1, 4)
        return forms, gains * self.outlines.colours[rows], self._places[rows]

    @cached_property
    def _places(self) -> Tensor:
        return self.scenes.places[self.scenes.present]


class Course:
    """`found` may be read once the finder is trained, and `scenes` once the looks are."""

    def __init__(
        self,
        nets: Networks,
        steps: Sequence[Outing],
        primer: Primer,
        seed: int,
        device: torch.device,
    ) -> None:
        self.nets, self.steps, self.primer, self.device = nets, steps, primer, device
        self._seed = seed
        nets.fit_units(steps)
        self.traces = nets.traces(steps)

    def generator(self) -> torch.Generator:
        """For draws that prepare a stage."""
        return torch.Generator().manual_seed(self._seed)

    def sample(self, count: int) -> list[Outing]:
        order = np.random.default_rng(self._seed).permutation(len(self.steps))
        return [self.steps[number] for number in order[:count]]

    def draw(self, count: int, generator: torch.Generator, weights: Tensor | None = None) -> Tensor:
        """The numbers of some usable steps, evenly or by weights (N,)."""
        usable = self.found.usable
        own = torch.ones(len(usable)) if weights is None else weights[usable]
        return usable[own.multinomial(count, replacement=True, generator=generator)]

    def moved(self, *parts: Tensor) -> list[Tensor]:
        """Tensors on the device that trains."""
        return [part.to(self.device) for part in parts]

    @cached_property
    def found(self) -> Found:
        finder = self.nets.finder
        finder.usual_share.fill_(finder.find(_first_frames(self.sample(CHUNK)))[1][:, :2].median())
        parts = [self.nets.locate(_first_frames(chunk)) for chunk in in_chunks(self.steps)]
        scenes = Scenes.joined([scenes for scenes, _ in parts]).trimmed()
        outlines = Outlines(*map(torch.cat, zip(*(own for _, own in parts), strict=True)))
        numbers = (scenes.present.flatten().cumsum(0) - 1).clamp(min=0).view_as(scenes.present)
        distances, first = scenes.distances(self.traces.visited[:, 0]).min(1)
        if not len(usable := (distances < FURTHEST).nonzero()[:, 0]):
            raise NicoError(
                "the model found no object where the hand went; train with --vision separated."
            )
        return Found(scenes, outlines, numbers, first, usable)

    @property
    def scenes(self) -> Scenes:
        return replace(self.found.scenes, looks=self._views[0])

    def viewed(self, rows: Tensor, generator: torch.Generator) -> Scenes:
        """Some steps' scenes on the device, never twice alike, so that none is learnt by heart."""
        scenes = self.found.scenes[rows]
        looks = self._views[torch.randint(VIEWS, (len(rows),), generator=generator), rows]
        looks = looks + 0.15 * torch.randn(looks.shape, generator=generator)
        places = scenes.places + 0.02 * torch.randn(scenes.places.shape, generator=generator)
        return replace(scenes, looks=looks, places=places).to(self.device)

    @cached_property
    def _views(self) -> Tensor:
        """(VIEWS, N, M, LOOKS)."""
        generator, found = self.generator(), self.found
        chunks = torch.arange(len(found.outlines.forms)).split(CHUNK)
        views = torch.zeros(VIEWS, *found.scenes.looks.shape)
        with torch.no_grad():
            for looks in views:
                own = [self.nets.looks(*found.varied(rows, generator)) for rows in chunks]
                looks[found.scenes.present] = torch.cat(own)
        return views


def in_chunks(steps: Sequence[Outing]) -> Iterator[Sequence[Outing]]:
    return (steps[first : first + CHUNK] for first in range(0, len(steps), CHUNK))


def _first_frames(steps: Sequence[Outing]) -> Tensor:
    return torch.cat([step.pictures([0]) for step in steps])
