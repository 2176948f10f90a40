"""A run of the open table on many trials: `python -m benchmarks.objects RUN`."""

import sys

import numpy as np

from benchmarks.measuring import header, row
from pvae.execution import ModelPolicy
from pvae.run import Run
from simulator.scoring import score_in
from simulator.tabletop.world import Observation, open_world

TRIALS, MOVED = 1040, 312

run = Run.load(sys.argv[1])
corpus, policy, refusals = run.open_corpus(), ModelPolicy(run), set()
plans = corpus.curriculum.trial_plans(run.record.fold, "test", TRIALS)


def counting(seen: Observation) -> np.ndarray:
    command_rad = policy(seen)
    if policy.refusal:
        refusals.add(seen.instruction)
    return command_rad


with open_world(corpus.curriculum) as world:
    plain = score_in(world, counting, plans, trials=TRIALS, seed=corpus.manifest.seed)
    moved = score_in(
        world, policy, plans[:MOVED], trials=MOVED, seed=corpus.manifest.seed, moved=True
    )

header("Task", "Trials", "Carried out", "Described")
for name, own in plain.by_steps.items():
    row(
        name,
        own["trials"],
        f"{own['success']:.1%}",
        f"{run.metrics['describe']['by_steps'][name]:.1%}",
    )
row("one, with the object moved", len(moved.trials), f"{moved.success:.1%}", "")
print("\nOne step:", ", ".join(f"`{name}` {share:.0%}" for name, share in plain.by_skill.items()))
print(f"Refused: {sum(trial.instruction in refusals for trial in plain.trials) / TRIALS:.1%}")
