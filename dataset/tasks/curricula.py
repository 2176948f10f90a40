"""Choosing the curriculum of a scenario."""

from collections.abc import Sequence

from dataset.plumbing.errors import NicoError
from dataset.skills.library import SkillFile
from dataset.tasks.curriculum import Curriculum, Scenario
from dataset.tasks.listed.curriculum import ListedCurriculum
from dataset.tasks.sampled.curriculum import OpenCurriculum
from dataset.tasks.sampled.scenario import OpenScenario
from dataset.tasks.sections import choices


def curriculum_of(
    scenario: Scenario, files: Sequence[SkillFile] = (), *, complete: bool = False
) -> Curriculum:
    """No code runs but that of `files`. With `complete`, a skill that lacks its code is refused."""
    if not isinstance(scenario, OpenScenario):
        return ListedCurriculum(scenario)
    curriculum = OpenCurriculum(scenario, files)
    if complete and (missing := [n for n in scenario.skills if n not in curriculum.skills]):
        raise NicoError(f"{choices(missing)} is no built-in skill; name its file with --skills.")
    return curriculum
