"""A scored trial as a film."""

from bisect import bisect_right
from pathlib import Path

from dataset.plumbing.folders import require_new_gif
from dataset.plumbing.writing import write_atomically
from simulator.benchmark.results import Score
from simulator.tabletop.replay import Caption, animation
from simulator.tabletop.world import open_world


def replay(score: Score | str | Path, trial: str, out: str | Path) -> Path:
    """Write a GIF of a trial as it was recorded, with its sentence and its verdict."""
    require_new_gif(out)
    score = score if isinstance(score, Score) else Score(score)
    own = score.trial(trial)
    (row,) = score.table[score.table.trial == trial.strip().lower()].fillna("").itertuples()
    verdict = "Done" if row.success else f"Failed ({row.cause}): {row.refused or row.reason}"
    errands = (bisect_right(own.first_frames, frame) - 1 for frame in range(len(own.recording)))
    captions = [Caption(f"{own.problem.errands[n].instruction}\n{verdict}") for n in errands]
    with open_world(score.curriculum) as world:
        write_atomically(Path(out), animation(world, own.recording, captions))
    return Path(out)
