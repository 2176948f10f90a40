"""The two stages of training: the CAE, then the paired autoencoders on its features."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from dataset.corpus import Episode
from pvae.cae_run import CaeRun
from pvae.inputs import frame_pool
from pvae.optimisation import Curve, fit
from pvae.paired import Actions


def fit_vision(run: CaeRun, training: Sequence[Episode], checkpoint: Path) -> Curve:
    vision, seed = run.require_vision(), run.record.seed
    recipe = vision.recipe
    pool = frame_pool(training[0].corpus, training, vision, stride=run.recipe.stride, seed=seed)
    if recipe.subtract_background:
        vision.background.copy_(pool[:: 1 + len(pool) // 400, -1].median(0).values / 255)

    def losses(generator: torch.Generator) -> dict[str, Tensor]:
        batch = (recipe.schedule.batch,)
        episodes = torch.randint(len(pool), batch, generator=generator)
        frames = torch.randint(1, pool.shape[1], batch, generator=generator)
        later = torch.rand(batch, generator=generator) >= recipe.first_frame_share
        return {"reconstruction": vision.loss(pool[episodes, frames * later])}

    return fit(
        "Learning to see",
        vision,
        losses,
        schedule=recipe.schedule,
        seed=seed,
        checkpoint=checkpoint,
    )


def fit_paired(
    run: CaeRun, training: Sequence[Episode], actions: Actions, checkpoint: Path
) -> Curve:
    paired, schedule = run.paired, run.recipe.schedule
    device = paired.joint_scale.unit.device
    actions = actions.to(device)
    paired.fit_scales(actions)
    # Episodes of one meaning share their wordings, so each list of them is encoded once.
    starts: dict[tuple[str, ...], int] = {}
    sentences: list[str] = []
    for wordings in dict.fromkeys(tuple(episode.descriptions) for episode in training):
        starts[wordings] = len(sentences)
        sentences += wordings
    tokens = run.tokens.encode(sentences).to(device)
    first = torch.tensor([starts[tuple(episode.descriptions)] for episode in training])
    counts = torch.tensor([len(episode.descriptions) for episode in training])

    def losses(generator: torch.Generator) -> dict[str, Tensor]:
        rows = torch.randperm(len(training), generator=generator)[: schedule.batch]
        wording = first[rows] + (torch.rand(len(rows), generator=generator) * counts[rows]).long()
        return paired.losses(tokens[wording.to(device)], actions[rows.to(device)], generator)

    return fit(
        "Learning words and actions",
        paired,
        losses,
        schedule=schedule,
        seed=run.record.seed,
        checkpoint=checkpoint,
    )
