"""The lesson that teaches the language decoder from both encoders' latents."""

import torch
from torch import Tensor

from pvae.inputs import Tokens
from pvae.objects.lessons.course import CHUNK, GROUP, Course, Losses
from pvae.objects.lessons.listening import second_objects
from pvae.objects.seeing.scene import pick


def speaking(course: Course, batch: int, tokens: Tokens) -> Losses:
    speaker, texts, first = course.nets.speaker, course.primer.texts, course.found.first
    numbered = tokens.encode([text for own in texts for text in own])
    counts = torch.tensor(list(map(len, texts)))
    starts, second = counts.cumsum(0) - counts, second_objects(course).objects
    objects, latents = torch.stack([first, second], 1), _latents(course, second)
    spread = (2 * latents[:, 0].var(0, correction=0).sum()).sqrt()
    course.nets.latent_spread.fill_(spread.clamp(min=1e-3))

    def losses(generator: torch.Generator) -> dict[str, Tensor]:
        steps = course.draw(batch, generator)
        topics = speaker.topics(course.viewed(steps, generator), objects[steps].to(course.device))
        rows = steps.repeat_interleave(GROUP)
        wording = starts[rows] + (torch.rand(len(rows), generator=generator) * counts[rows]).long()
        side = torch.randint(2, (len(rows),), generator=generator)
        latent, wanted = course.moved(latents[rows, side], numbered[wording])
        return {"language": speaker.loss(latent, topics.repeat_interleave(GROUP, 0), wanted)}

    return losses


@torch.no_grad()
def _latents(course: Course, second: Tensor) -> Tensor:
    """(N, 2, Z): each step's latent from one of its sentences, and from its action."""
    nets, traces, generator, found = course.nets, course.traces, course.generator(), []
    for rows in torch.arange(len(second)).split(8 * CHUNK):
        said = nets.sentence_encoder(course.primer.of_steps(rows, generator, reworded=0)[0])
        trace = traces.samples[rows], traces.frames[rows], traces.aimed[rows]
        each = nets.action_encoder(*trace, course.scenes[rows], course.found.first[rows])[1]
        found.append(torch.stack([said.mean, pick(each.mean, 1 + second[rows])], 1))
    return torch.cat(found)
