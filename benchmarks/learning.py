"""Training beside the paper's recipe, reading beside `datasets`, and stepping the environment."""

import os
import time
from pathlib import Path
from typing import Any

from torch.utils.data import DataLoader

from dataset.corpus import Corpus
from pvae.cae_run import CaeRun
from pvae.loading import Frames
from pvae.recipes import PAPER
from pvae.run import Run
from pvae.stages import fit_paired, fit_vision


def paper_recipe_s(run: Run, corpus: Corpus, scratch: Path) -> float:
    """The paper recipe's steps alone, on all cores, from the difference of two short trainings."""
    training = corpus.split(0)[0][::6]  # a step's cost doesn't depend on the corpus's size
    seconds = []
    for attempt, (steps, vision_steps) in enumerate([(1, 1), (2, 1), (32, 9)]):
        recipe = PAPER.with_steps(steps, vision_steps)
        model = CaeRun(run.record.model_copy(update={"recipe": recipe}), scratch)
        began = time.perf_counter()
        fit_vision(model, training[:20], scratch / f"vision-{attempt}")
        seen = time.perf_counter() - began
        if attempt == 0:  # which also warms everything up
            actions = model.actions(training)
        began = time.perf_counter()
        fit_paired(model, training, actions, scratch / f"paired-{attempt}")
        seconds.append((seen, time.perf_counter() - began))
    vision_s, paired_s = (long - short for short, long in zip(*seconds[1:], strict=True))
    return vision_s / 8 * PAPER.vision.schedule.steps + paired_s / 30 * PAPER.schedule.steps


def reading(corpus: Corpus, scratch: Path) -> dict[str, tuple[float, float]]:
    """Seconds to open fold 0's training frames, and shuffled frames a second in one process."""
    os.environ["HF_HUB_OFFLINE"] = "1"
    import datasets

    datasets.disable_progress_bars()

    def theirs() -> Any:
        loaded = datasets.load_dataset(
            corpus.location, "fold0", split="train", cache_dir=str(scratch)
        )
        return loaded.with_format("torch")

    found = {}
    for name, load in {"ours": lambda: Frames(corpus), "datasets": theirs}.items():
        began = time.perf_counter()
        frames = load()
        opened = time.perf_counter()
        batches = zip(range(200), DataLoader(frames, 64, shuffle=True), strict=False)
        count = sum(len(batch["index"]) for _, batch in batches)
        found[name] = opened - began, count / (time.perf_counter() - opened)
    return found
