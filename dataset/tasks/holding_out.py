"""What a scenario has that a model's training lacked, though it may have trained on another."""

from dataset.tasks.curriculum import Curriculum, Plan, Scenario
from dataset.tasks.listed.scenario import ListedScenario
from dataset.tasks.listed.splits import fold_plans
from dataset.tasks.sampled.folds import FoldKey
from dataset.tasks.sampled.scenario import OpenScenario


def held_out_plans(
    curriculum: Curriculum, fold: int, count: int, trained_on: Scenario | None = None
) -> list[Plan]:
    """As `trial_plans` of the test side. Empty if the two scenarios share no such thing."""
    scenario = curriculum.scenario
    if trained_on is None or trained_on is scenario:
        return curriculum.trial_plans(fold, "test", count)
    if isinstance(scenario, OpenScenario) and isinstance(trained_on, OpenScenario):
        alike = FoldKey(scenario).held_out(fold) == FoldKey(trained_on).held_out(fold)
        return curriculum.trial_plans(fold, "test", count) if alike else []
    if not isinstance(scenario, ListedScenario) or not isinstance(trained_on, ListedScenario):
        return []
    patterns = {plan.combination for plan in fold_plans(trained_on, fold)[1]}
    plans = [plan for plan in curriculum.plans(2) if plan.combination in patterns]
    if trained_on.split.kind in ("words", "positions"):  # there, a pattern lies on both sides
        plans = [plan for plan in plans if scenario.split == trained_on.split and plan.fold == fold]
    return list({plan.pattern_number: plan for plan in plans}.values())
