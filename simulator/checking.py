"""Trying a user's skills, to say what is wrong with one before a corpus is made of it."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from dataset.plumbing.console import progress
from dataset.plumbing.errors import NicoError
from dataset.skills.library import SkillFiles, read_skill_files
from dataset.tasks.curriculum import Plan
from dataset.tasks.judge import judge
from dataset.tasks.sampled.curriculum import OpenCurriculum
from dataset.tasks.sampled.scenario import OpenScenario
from dataset.tasks.scenario_file import ScenarioSource, load_scenario
from dataset.tasks.sighting import achieved
from simulator.tabletop.demonstration import Performance, commonest, episode_rng, performances
from simulator.tabletop.world import World

DRAWS = 40
LEAST_SUCCESS = 0.7
IDLE_FRAMES = 25


@dataclass
class Report:
    """What became of one skill. It is sound if it has no problems."""

    first_draw_success: float = 0.0
    faults: dict[str, int] = field(default_factory=dict)  # an example of each kind, and its count
    also_credited: dict[str, int] = field(default_factory=dict)  # other skills, in its successes
    problems: list[str] = field(default_factory=list)


def check_skills(
    skills: SkillFiles = (), scenario: ScenarioSource = "open", draws: int = DRAWS
) -> dict[str, Report]:
    """A report on each skill in the files or, without files, on each of the scenario's."""
    files = read_skill_files(skills)
    chosen = load_scenario(scenario, files)
    if not isinstance(chosen, OpenScenario):
        raise NicoError("skills are checked on an open table; name one with --scenario.")
    curriculum = OpenCurriculum(chosen.model_copy(update={"several_steps": 0}), files)
    names = [n for n in curriculum.skills if not files or chosen.skills[n].source_sha256]
    if not names:
        raise NicoError("the scenario's `skills` has none of those in the files; add them to it.")
    world, reports = World(curriculum), {}
    with progress("Trying skills", len(names)) as advance:
        for name in names:
            reports[name] = _check(world, curriculum.plans_of(name, draws))
            for phrasing, other in curriculum.clashes(name).items():
                reports[name].problems.append(f"{phrasing!r} can be read as {other} too; change it")
            advance(1)
    return reports


def _check(world: World, plans: list[Plan]) -> Report:
    tried, credited, in_any_variant = [], Counter[str](), 0
    for plan in plans:
        tried.append(_first_draw(world, plan))
        if not tried[-1].fault:
            (step,), motion = tried[-1].draft.task, world.recording().motion
            done = set(achieved(world.curriculum, motion.tracks[step.objects[0]]))
            credited.update({other.skill for other in done} - {step.skill})
            alike = [own for own in done if (own.skill, own.objects) == (step.skill, step.objects)]
            in_any_variant += len(alike) > 1
    failed = [performance for performance in tried if performance.fault]
    report = Report(
        first_draw_success=1 - len(failed) / len(tried),
        faults={str(example.fault): count for example, count in commonest(failed)},
        also_credited=dict(credited.most_common()),
    )
    if report.first_draw_success < LEAST_SUCCESS:
        report.problems.append(
            f"the expert passes in only {len(tried) - len(failed)} of {len(tried)} first draws, "
            f"so its way and its judge disagree. Most often, {next(iter(report.faults))}"
        )
    if in_any_variant > (len(tried) - len(failed)) / 2:
        report.problems.append("its judge ignores the variant; hold the robot to seen.variant")
    if any(_passes_idle(world, performance) for performance in tried[:5]):
        report.problems.append("its judge passes a robot that does nothing")
    if not np.array_equal(_actions_rad(world, plans[0]), _actions_rad(world, plans[0])):
        report.problems.append("one seed gives two motions; take all chance from cue.rng")
    return report


def _first_draw(world: World, plan: Plan) -> Performance:
    return next(performances(world, plan, episode_rng(plan, 0)))


def _actions_rad(world: World, plan: Plan) -> np.ndarray:
    _first_draw(world, plan)
    return world.recording().actions_rad if world.frame else np.empty(0)


def _passes_idle(world: World, performance: Performance) -> bool:
    start = performance.draft.start
    world.reset(start)
    for _ in range(IDLE_FRAMES):
        world.step(start.joints_rad)
    task = tuple(replace(step, speed=None) for step in performance.draft.task)
    return judge(task, world.curriculum.skills, world.recording().motion).success
