"""The one place where a recipe chooses between the two architectures."""

from pvae.paired import Paired
from pvae.planning import PlanningPaired
from pvae.published import PublishedPaired
from pvae.recipes import Recipe


def architecture_of(recipe: Recipe) -> type[Paired]:
    return PublishedPaired if recipe.as_published else PlanningPaired
