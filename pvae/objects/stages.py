"""The stages of training, each of which builds on those before it."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import torch
from torch import nn

from dataset.corpus import Episode
from pvae.objects.language.primer import Primer
from pvae.objects.lessons import Lessons, Losses
from pvae.objects.run import ObjectRun
from pvae.objects.watching import watch
from pvae.optimisation import Curve, fit
from pvae.recipes import ObjectRecipe, Stage

TITLES = {
    "finding": "Learning to find objects",
    "spotting": "Learning to see the hand",
    "recognising": "Learning what they look like",
    "listening": "Learning which one is meant",
    "relistening": "Learning which other one is meant",
    "splitting": "Learning to tell steps apart",
    "moving": "Learning words and actions",
    "speaking": "Learning to describe",
}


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
    lessons = Lessons(nets, steps, primer, seed, device)
    stages: dict[Stage, tuple[Callable[[int], Losses], list[nn.Module]]] = {
        "finding": (lessons.finding, [nets.finder]),
        "spotting": (lessons.spotting, [nets.spotter]),
        "recognising": (lessons.recognising, [nets.looks]),
        "listening": (lessons.listening, [nets.listener]),
        "relistening": (lessons.relistening, [nets.listener]),
        "splitting": (lessons.splitting, [nets.splitter]),
        "moving": (
            lessons.moving,
            [nets.sentence_encoder, nets.action_encoder, nets.measurer, nets.mover],
        ),
        "speaking": (partial(lessons.speaking, tokens=run.tokens), [nets.speaker]),
    }
    curves: dict[str, Curve] = {}
    for name, (prepare, parts) in stages.items():
        schedule, module = recipe.schedule(name, len(steps)), nn.ModuleList(parts)
        losses = prepare(schedule.batch)
        curves[name] = fit(
            TITLES[name],
            module.to(device).train(),
            losses,
            schedule=schedule,
            seed=seed,
            checkpoint=scratch / f"{name}.safetensors",
        )
        module.cpu().eval()
    return curves
