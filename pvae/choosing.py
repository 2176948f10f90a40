"""Choosing among a recipe's alternatives, on training episodes alone."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dataset.corpus import Episode
from dataset.plumbing.console import note
from pvae.cae_run import CaeRun
from pvae.marking import accuracy, marker_for
from pvae.recipes import Recipe
from pvae.record import Record
from pvae.stages import fit_paired

KEPT_BACK = 5  # one pattern in so many
TRIAL_SHARE = 0.45  # of a full training's steps
GOOD_ENOUGH = 0.99


def best_alternative(
    record: Record, recipe: Recipe, training: Sequence[Episode], scratch: Path
) -> int:
    """The one that, trained briefly, best describes patterns kept back. 0 is the recipe."""
    patterns = sorted({episode.pattern_number for episode in training})
    if not recipe.alternatives or record.vision or len(patterns) < KEPT_BACK:
        return 0
    kept = set(np.random.default_rng(record.seed).permutation(patterns)[::KEPT_BACK].tolist())
    shown, unseen = (
        [e for e in training if (e.pattern_number in kept) == side] for side in (False, True)
    )
    accuracies = []
    for number, own in enumerate((recipe, *recipe.alternatives)):
        brief = own.with_steps(max(round(TRIAL_SHARE * recipe.schedule.steps), 1))
        run = CaeRun(record.model_copy(update={"recipe": brief}), scratch)
        fit_paired(run, shown, run.actions(shown), scratch / f"trial-{number}.safetensors")
        accuracies.append(accuracy(marker_for(run, unseen).describe(run.actions(unseen))))
        note(
            f"Whitening, {own.whitening}: {accuracies[-1]:.1%} described of the episodes kept back."
        )
        if accuracies[-1] >= GOOD_ENOUGH:
            break
    return int(np.argmax(accuracies))
