"""Scoring a policy on what a fold holds out. The bundled model is scored by this alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from numbers import Integral
from typing import Any

from dataset.plumbing.console import progress
from dataset.plumbing.errors import NicoError
from dataset.skills.library import SkillFiles, read_skill_files
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Plan
from dataset.tasks.scenario_file import ScenarioSource, load_scenario
from simulator.rendering.studio import RendererName
from simulator.tabletop.demonstration import episode_rng
from simulator.tabletop.shifting import shifted
from simulator.tabletop.trials import Trial, pose_problem, rollout
from simulator.tabletop.world import Policy, World, open_world

TRIALS = 200
DEVELOPMENT_STREAM, REPORTED_STREAM = 2, 4  # no corpus has their draws, and they share none


@dataclass(frozen=True)
class Score:
    trials: Sequence[Trial]

    @property
    def success(self) -> float:
        return sum(bool(trial.success) for trial in self.trials) / len(self.trials)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval of `success`."""
        from scipy.stats import binomtest  # slow to import

        wins = sum(bool(trial.success) for trial in self.trials)
        low, high = binomtest(wins, len(self.trials)).proportion_ci(method="wilson")
        return float(low), float(high)

    @property
    def by_skill(self) -> dict[str, float]:
        """The success of the trials that have one step."""
        outcomes = defaultdict(list)
        for trial in self.trials:
            if len(trial.problem.task) == 1:
                outcomes[trial.problem.task[0].skill].append(bool(trial.success))
        return {skill: sum(own) / len(own) for skill, own in sorted(outcomes.items())}

    @property
    def by_steps(self) -> dict[str, dict[str, float]]:
        """The success and the number of the trials that have one step, and of those with more."""
        outcomes = defaultdict(list)
        for trial in self.trials:
            outcomes["one" if len(trial.problem.task) == 1 else "several"].append(
                bool(trial.success)
            )
        return {
            k: {"success": sum(own) / len(own), "trials": len(own)}
            for k, own in sorted(outcomes.items())
        }

    def summary(self) -> dict[str, Any]:
        plans = (trial.problem.plan for trial in self.trials)
        return {
            "success": self.success,
            "interval_95": self.interval,
            "trials": len(self.trials),
            "patterns": len({plan.pattern_number for plan in plans if plan}),
            "by_skill": self.by_skill,
            "by_steps": self.by_steps,
        }


def score_in(
    world: World,
    policy: Policy,
    plans: Sequence[Plan],
    *,
    trials: int = TRIALS,
    seed: int = 0,
    development: bool = False,
    moved: bool = False,
) -> Score:
    """Try fresh draws of each plan equally often, `trials` times or more in all.

    With `moved`, the object jumps 3 cm in the first second. Only tasks of one step are tried then.
    """
    stream = DEVELOPMENT_STREAM if development else REPORTED_STREAM
    rounds, results = ceil(trials / len(plans)), []
    with progress("Carrying out sentences", rounds * len(plans)) as advance:
        for plan in (replace(plan, repeat=number) for number in range(rounds) for plan in plans):
            rng = episode_rng(plan, seed, stream)
            problem = pose_problem(world, plan, rng)
            if own := shifted(world, problem, rng) if moved else problem:
                results.append(rollout(world, policy, own))
            advance(1)
    return Score(results)


def score(
    policy: Policy,
    scenario: ScenarioSource = "colours-6",
    *,
    fold: int = 0,
    trials: int = TRIALS,
    seed: int = 0,
    renderer: RendererName = "raster",
    development: bool = False,
    skills: SkillFiles = (),
) -> Score:
    """Try what a fold holds out, `trials` times or more, and each listed pattern equally often.

    Tune a policy with `development`. Those trials are never the reported ones, whatever the seed.
    """
    for name, value, least in (("trials", trials, 1), ("seed", seed, 0)):
        if not isinstance(value, Integral) or value < least:
            raise NicoError(f"{name} must be a whole number of {least} or more, not {value!r}.")
    files = read_skill_files(skills)
    curriculum = curriculum_of(load_scenario(scenario, files), files, complete=True)
    plans = curriculum.trial_plans(fold, "test", trials)
    with open_world(curriculum, renderer) as world:
        return score_in(world, policy, plans, trials=trials, seed=seed, development=development)
