"""The key that gives each combination of an open table to the fold that tests it."""

from itertools import product

from pydantic import BaseModel

from dataset.tasks.sampled.scenario import OpenScenario
from dataset.tasks.task import FOLDS

Kind = tuple[str, str]  # of object: a colour and a shape


class HeldOut(BaseModel):
    """What the training episodes of one fold never have."""

    objects: list[Kind]  # nowhere on the table
    steps: list[tuple[str, str, str]]  # a skill, and the colour and shape of its object


class FoldKey:
    """It follows from the order of a scenario's skills, colours and shapes, and from no seed.

    Each of the first eight colours has one shape that a single fold has to itself. For any other
    object, the fold of a step is the sum of the places of its skill, colour and shape, modulo four.
    """

    def __init__(self, scenario: OpenScenario) -> None:
        self._skills, self._colours = list(scenario.skills), list(scenario.colours)
        self._shapes = list(scenario.shapes)
        self.kinds: list[Kind] = list(product(self._colours, self._shapes))
        self._owners: dict[Kind, int] = {}
        if min(len(self._colours), len(self._shapes)) > 1:
            for place, colour in enumerate(self._colours[: 2 * FOLDS]):
                shape = self._shapes[(place + place // FOLDS) % len(self._shapes)]
                self._owners[colour, shape] = place % FOLDS

    def fold_of(self, skill: str, kind: Kind) -> int:
        """The fold that tests a skill on a kind of object."""
        if kind in self._owners:
            return self._owners[kind]
        places = (
            self._skills.index(skill),
            self._colours.index(kind[0]),
            self._shapes.index(kind[1]),
        )
        return sum(places) % FOLDS

    def on_show(self, fold: int) -> list[Kind]:
        """The kinds of object that may lie on the table in a fold's test episodes."""
        return [kind for kind in self.kinds if self._owners.get(kind, fold) == fold]

    def held_out(self, fold: int) -> HeldOut:
        pairs = product(self._skills, self.kinds)
        return HeldOut(
            objects=[kind for kind, owner in self._owners.items() if owner == fold],
            steps=[(skill, *kind) for skill, kind in pairs if self.fold_of(skill, kind) == fold],
        )


def held_out_of(scenario: OpenScenario) -> dict[str, HeldOut]:
    """What a corpus declares of each fold."""
    return {f"fold{fold}": FoldKey(scenario).held_out(fold) for fold in range(FOLDS)}
