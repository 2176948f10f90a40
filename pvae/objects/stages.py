"""The stages of training, each of which builds on those before it."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import torch
from torch import nn

from dataset.corpus import Episode
from pvae.objects.language.primer import Primer
from pvae.objects.lessons.course import Course, Losses
from pvae.objects.lessons.listening import listening, relistening, splitting
from pvae.objects.lessons.moving import moving
from pvae.objects.lessons.seeing import finding, recognising, spotting
from pvae.objects.lessons.speaking import speaking
from pvae.objects.run import ObjectRun
from pvae.objects.watching import watch
from pvae.optimisation import Curve, fit
from pvae.recipes import ObjectRecipe, Stage

Lesson = Callable[[Course, int], Losses]  # for a batch size


def fit_objects(
    run: ObjectRun,
    recipe: ObjectRecipe,
    training: Sequence[Episode],
    primer: Primer,
    scratch: Path,
    device: torch.device,
) -> dict[str, Curve]:
    nets, seed = run.networks, run.record.seed
    steps = list(chain(*watch(training, nets.body, told=True)))
    course, curves = Course(nets, steps, primer, seed, device), dict[str, Curve]()
    for name, (title, lesson, parts) in _stages(run).items():
        schedule, module = recipe.schedule(name, len(steps)), nn.ModuleList(parts)
        losses, checkpoint = lesson(course, schedule.batch), scratch / f"{name}.safetensors"
        module.to(device).train()
        curves[name] = fit(
            title, module, losses, schedule=schedule, seed=seed, checkpoint=checkpoint
        )
        module.cpu().eval()
    return curves


def _stages(run: ObjectRun) -> dict[Stage, tuple[str, Lesson, list[nn.Module]]]:
    """Each stage's title, its lesson, and the networks that learn in it."""
    nets = run.networks
    paired = [nets.sentence_encoder, nets.action_encoder, nets.measurer, nets.mover]
    return {
        "finding": ("Learning to find objects", finding, [nets.finder]),
        "spotting": ("Learning to see the hand", spotting, [nets.spotter]),
        "recognising": ("Learning what objects look like", recognising, [nets.looks]),
        "listening": ("Learning which one is meant", listening, [nets.listener]),
        "relistening": ("Learning which other one is meant", relistening, [nets.listener]),
        "splitting": ("Learning to tell steps apart", splitting, [nets.splitter]),
        "moving": ("Learning words and actions", moving, paired),
        "speaking": ("Learning to describe", partial(speaking, tokens=run.tokens), [nets.speaker]),
    }
