"""Scoring a policy on held-out patterns. The bundled model is scored by this and nothing else."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil, sqrt
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from dataset.plumbing.console import progress
from dataset.plumbing.errors import NicoError
from dataset.tasks.judge import Verdict, judge
from dataset.tasks.listed.patterns import Pattern
from dataset.tasks.listed.scenario import Scenario
from dataset.tasks.listed.splits import Label, fold_labels
from dataset.tasks.scenario_file import load_scenario
from simulator.rendering.studio import RendererName, Studio
from simulator.tabletop.filming import scene_parts
from simulator.tabletop.world import Policy, Recording, World, rollout

TRIALS = 200
# The last number of a trial's seed. It keeps these draws apart, and apart from any corpus's.
DEVELOPMENT_STREAM, REPORTED_STREAM = 2, 4


@dataclass(frozen=True)
class Trial:
    """One attempt at a sentence."""

    pattern: Pattern
    instruction: str
    recording: Recording
    verdict: Verdict

    @property
    def success(self) -> bool:
        return self.verdict.confirms(self.pattern)

    @property
    def seen(self) -> str:
        """What the judge saw, in words."""
        verdict = self.verdict
        if verdict.target is None:
            return "nothing moved 3 cm"
        name, distance_m = (
            self.pattern.objects[verdict.target],
            verdict.displacements_m[verdict.target],
        )
        return (
            f"{verdict.verb or 'no known move of'} {name} {verdict.speed or 'at neither speed'} "
            f"({100 * np.linalg.norm(distance_m):.1f} cm at {100 * verdict.speed_m_s:.1f} cm/s)"
            + ", and another object disturbed"
            * verdict.disturbed
        )

    def summary(self) -> dict[str, Any]:
        verdict, names = self.verdict, self.pattern.objects
        return {
            "success": self.success,
            "sentence": self.instruction,
            "asked": self.pattern.meaning._asdict(),
            "seen": {
                "verb": verdict.verb,
                "object": None if verdict.target is None else names[verdict.target],
                "speed": verdict.speed,
                "speed_m_s": verdict.speed_m_s,
                "others_disturbed": verdict.disturbed,
            },
            "displacements_m": dict(zip(names, verdict.displacements_m.tolist(), strict=True)),
        }


@dataclass(frozen=True)
class Score:
    trials: Sequence[Trial]

    @property
    def success(self) -> float:
        return sum(trial.success for trial in self.trials) / len(self.trials)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval of `success`."""
        p, k = self.success, 1.959964**2 / len(self.trials)
        half = sqrt(k * p * (1 - p) + k * k / 4)
        return max(0.0, (p + k / 2 - half) / (1 + k)), min(1.0, (p + k / 2 + half) / (1 + k))

    def summary(self) -> dict[str, Any]:
        return {
            "success": self.success,
            "interval_95": self.interval,
            "trials": len(self.trials),
            "patterns": len({trial.pattern for trial in self.trials}),
        }


@contextmanager
def open_world(scenario: Scenario, renderer: RendererName = "raster") -> Iterator[World]:
    """A world with images."""
    with Studio(scene_parts(scenario), renderer) as studio:
        yield World(scenario, studio.render)


def attempt(
    world: World,
    policy: Policy,
    pattern: Pattern,
    instruction: str,
    rng: np.random.Generator,
    tested: bool,
) -> Trial:
    """Give a policy a sentence and fresh positions, for one horizon whatever the sentence."""
    world.reset(pattern.objects, rng, tested)
    recording = rollout(world, policy, instruction)
    return Trial(pattern, instruction, recording, judge(recording.object_poses))


def score_in(
    world: World,
    policy: Policy,
    labels: Sequence[Label],
    trials: int = TRIALS,
    seed: int = 0,
    development: bool = False,
) -> Score:
    """Try each label's pattern equally often, on fresh positions."""
    for name, value, least in (("trials", trials, 1), ("seed", seed, 0)):
        if not isinstance(value, Integral) or value < least:
            raise NicoError(f"{name} must be a whole number of {least} or more, not {value!r}.")
    rounds, results = ceil(trials / len(labels)), []
    stream = DEVELOPMENT_STREAM if development else REPORTED_STREAM
    with progress("Carrying out sentences", rounds * len(labels)) as advance:
        for round_number in range(rounds):
            for label in labels:
                assert label.action
                rng = np.random.default_rng([seed, label.pattern, round_number, stream])
                instruction = label.descriptions[rng.integers(len(label.descriptions))]
                tested = label.fold == 0
                results.append(attempt(world, policy, label.action, instruction, rng, tested))
                advance(1)
    return Score(results)


def score(
    policy: Policy,
    scenario: str | Path | Scenario = "colours-6",
    *,
    fold: int = 0,
    trials: int = TRIALS,
    seed: int = 0,
    renderer: RendererName = "raster",
    development: bool = False,
) -> Score:
    """Try every pattern that a fold holds out equally often, `trials` times or more in all.

    Tune a policy with `development`. Those trials are never the reported ones, whatever the seed.
    """
    scenario = load_scenario(scenario)
    labels = fold_labels(scenario, fold)[1]
    with open_world(scenario, renderer) as world:
        return score_in(world, policy, labels, trials, seed, development)
