"""What a score is asked to try, and its division into lots that are the same for any workers."""

from collections.abc import Iterator
from math import ceil
from typing import Literal, NamedTuple

from pydantic import BaseModel

from dataset.tasks.curriculum import Scenario
from simulator.benchmark.suite import VERSION

TRIALS_A_LOT = 16


class Settings(BaseModel):
    """All that a score's trials and their outcomes depend on, as far as can be known."""

    benchmark: int = VERSION
    policy: str
    policy_sha256: str | None
    scenario: Scenario
    fold: int
    seed: int
    development: bool
    renderer: Literal["raster", "cycles"]
    trials: dict[str, int]  # by axis
    controls: dict[str, int]  # the pairs of trials of each


class Ticket(NamedTuple):
    """A trial of an axis, or half of a control's pair."""

    number: int
    axis: str | None = None
    control: str | None = None
    altered: bool = False

    def __str__(self) -> str:
        return f"{self.axis or self.control}-{self.number}{'-altered' if self.altered else ''}"


def lots(settings: Settings) -> list[list[Ticket]]:
    """Trials of one number lie together, since they mostly share the expert's draw."""
    of_axes = [(Ticket(0, axis), count) for axis, count in settings.trials.items()]
    of_controls = [
        (Ticket(0, control=control, altered=altered), count)
        for control, count in settings.controls.items()
        for altered in (False, True)
    ]
    return [*_lots(of_axes), *_lots(of_controls)]


def _lots(kinds: list[tuple[Ticket, int]]) -> Iterator[list[Ticket]]:
    size = ceil(TRIALS_A_LOT / max(len(kinds), 1))
    for first in range(0, max((count for _, count in kinds), default=0), size):
        yield [
            kind._replace(number=number)
            for number in range(first, first + size)
            for kind, count in kinds
            if number < count
        ]
