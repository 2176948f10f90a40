"""What a policy is asked to do, and from where."""

from dataclasses import dataclass, field, replace

import numpy as np

from dataset.tasks.curriculum import Plan
from dataset.tasks.task import Start, Task


@dataclass(frozen=True)
class Shift:
    """An object's jump across the table, which the judge doesn't blame on the robot."""

    object: int
    frame: int
    by_m: np.ndarray  # (3,)


@dataclass(frozen=True, kw_only=True)
class Errand:
    """One instruction, and the time for it."""

    instruction: str
    task: Task  # with a speed only where the instruction names one; empty if it is unknown
    frames: int
    # The expert's targets (T, A), and the pose (steps, 7) in which it left each step's object.
    solution_rad: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)
    goals: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)


@dataclass(frozen=True, kw_only=True)
class Problem:
    """One errand, or a chain of them. Each is given only if the one before it was done."""

    start: Start
    errands: tuple[Errand, ...]
    plan: Plan | None = None
    shift: Shift | None = None
    blind: bool = False  # whether the policy's pictures are blank

    @property
    def task(self) -> Task:
        return tuple(step for errand in self.errands for step in errand.task)

    @property
    def instruction(self) -> str:
        return "; ".join(errand.instruction for errand in self.errands)

    def with_errand(self, **changes: object) -> "Problem":
        """A problem of one errand, with some of that errand's fields changed."""
        (errand,) = self.errands
        return replace(self, errands=(replace(errand, **changes),))  # type: ignore[arg-type]
