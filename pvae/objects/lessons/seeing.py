"""The lessons in finding objects, telling them apart, and seeing the hand."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from pvae.objects.lessons.course import CHUNK, FURTHEST, Course, Losses, in_chunks
from pvae.objects.seeing.finder import halved
from pvae.objects.seeing.scene import pick
from pvae.objects.seeing.spotter import Spotter, hand_patches
from pvae.objects.watching import GLIMPSES, Outing

FINDER_STEPS, SPOTTER_STEPS = 5000, 1500  # whose frames they hold in memory


def finding(course: Course, batch: int) -> Losses:
    body, steps = course.nets.body, course.sample(FINDER_STEPS)
    size = (side // 2 for side in body.size)
    pool = torch.empty((len(steps), 1 + GLIMPSES, 3, *size), dtype=torch.uint8)
    for row, step in enumerate(steps):
        pool[row] = halved(step.pictures(range(1 + GLIMPSES)))
    visited = torch.tensor(body.pixels(np.array([step.visited_m for step in steps]))).float()

    def losses(generator: torch.Generator) -> dict[str, Tensor]:
        rows = torch.randint(len(pool), (batch,), generator=generator)
        later = torch.randint(1, 1 + GLIMPSES, (max(batch // 3, 1),), generator=generator)
        parts = course.moved(pool[rows, 0], pool[rows[: len(later)], later], visited[rows])
        return course.nets.finder.losses(*parts, generator=generator)

    return losses


def spotting(course: Course, batch: int) -> Losses:
    chunks = map(_hand_patches, in_chunks(course.sample(SPOTTER_STEPS)))
    stored, remainders, in_view = map(torch.cat, zip(*chunks, strict=True))
    usable = in_view.nonzero()[:, 0] if in_view.any() else torch.arange(len(stored))

    def losses(generator: torch.Generator) -> dict[str, Tensor]:
        rows = usable[torch.randint(len(usable), (batch,), generator=generator)]
        parts = course.moved(stored[rows], remainders[rows])
        return {"hand": course.nets.spotter.loss(*parts, generator=generator)}

    return losses


def recognising(course: Course, batch: int) -> Losses:
    found, traces, looks = course.found, course.traces, course.nets.looks
    distances, nearest = found.scenes.distances(traces.visited[:, 1]).min(1)
    last = nearest.where(distances < FURTHEST / 2, found.first)
    visited = torch.stack([pick(found.outline_of, own) for own in (found.first, last)], 1)
    shares, paths = course.primer.word_shares(), traces.samples[:, ::2].clone()
    paths[..., :2] -= traces.visited[:, :1]
    usual, paths = shares.mean(0), (paths - paths.mean(0)).flatten(1)

    def losses(generator: torch.Generator) -> dict[str, Tensor]:
        rows = course.draw(batch, generator)
        used, order = visited[rows].unique(return_inverse=True)
        used = used.repeat(2) if len(used) == 1 else used  # a batch is levelled over its rows
        seen = looks(*course.moved(*found.varied(used, generator)))
        return {"words": looks.loss(seen[order], *course.moved(paths[rows], shares[rows], usual))}

    return losses


def eye_errors(course: Course) -> Tensor:
    """(N, 2): by how many pixels the eye was off in each step. It settles the spotter's trust."""
    spotter = course.nets.spotter
    spotter.fit_trust(_mean_errors(spotter, course.sample(CHUNK)))
    if not spotter.trust:
        return torch.zeros(len(course.steps), 2)
    return torch.cat([_mean_errors(spotter, chunk) for chunk in in_chunks(course.steps)])


def _mean_errors(spotter: Spotter, steps: Sequence[Outing]) -> Tensor:
    stored, remainders, in_view = _hand_patches(steps)
    errors = (spotter.errors(stored, remainders) * in_view[:, None]).view(-1, GLIMPSES, 2)
    return errors.sum(1) / in_view.view(-1, GLIMPSES, 1).sum(1).clamp(min=1)


def _hand_patches(steps: Sequence[Outing]) -> tuple[Tensor, Tensor, Tensor]:
    body = steps[0].body
    pictures = torch.cat([step.pictures(range(1, 1 + GLIMPSES)) for step in steps])
    joints_rad = np.concatenate([step.joints_rad[step.glimpsed[1:]] for step in steps])
    return hand_patches(pictures, torch.from_numpy(body.pixels(body.hand_m(joints_rad))))
