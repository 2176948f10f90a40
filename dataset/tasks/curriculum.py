"""What the simulator needs of a scenario, whether its tasks are listed or sampled."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Protocol

import numpy as np
from pydantic import Discriminator, Tag

from dataset.skills.skill import Skill
from dataset.tasks.layout import Body
from dataset.tasks.lexicon import Lexicon
from dataset.tasks.listed.patterns import Pattern
from dataset.tasks.listed.scenario import ListedScenario
from dataset.tasks.sampled.references import View
from dataset.tasks.sampled.scenario import OpenScenario
from dataset.tasks.task import Start, Step, Task


def _kind(scenario: Any) -> str:
    has_base = "base" in scenario if isinstance(scenario, dict) else hasattr(scenario, "base")
    return "open" if has_base else "listed"


Scenario = Annotated[
    Annotated[ListedScenario, Tag("listed")] | Annotated[OpenScenario, Tag("open")],
    Discriminator(_kind),
]
Side = Literal["train", "test"]


@dataclass(frozen=True)
class Plan:
    """What is known of an episode before anything about it is drawn."""

    fold: int
    pattern_number: int  # on the open table, every episode has its own
    repeat: int = 0
    combination: Pattern | None = None  # only where patterns are listed, as are their
    descriptions: Sequence[str] = ()


@dataclass(frozen=True)
class Draft:
    """One draw of an episode, which the expert may yet fail."""

    start: Start
    task: Task
    way_seeds: Sequence[int]  # of each step's way
    frames: int | None = None  # how long the expert must take, if that is fixed


@dataclass(frozen=True)
class Wording:
    descriptions: Sequence[str]
    of_steps: Sequence[Sequence[str]]
    reserved: Sequence[str] = ()  # descriptions in phrasings that no episode is trained on


class Curriculum(Protocol):
    """A scenario's tasks, objects and sentences.

    Attributes:
        grasps: Whether the robot has the use of its hand, and goes home after each step.
    """

    grasps: bool
    lexicon: Lexicon

    @property
    def scenario(self) -> Scenario: ...

    @property
    def skills(self) -> Mapping[str, Skill]:
        """Those that can be done and judged. A user's are among them only with their file."""

    @property
    def models(self) -> Mapping[str, Body]:
        """The bodies that the renderer holds, by name."""

    def plans(self, size: int) -> list[Plan]:
        """A corpus of `size` repeats of each pattern, or on the open table of so many episodes."""

    def trial_plans(self, fold: int, side: Side, count: int) -> list[Plan]:
        """Each pattern on one side of a fold, or on the open table `count` draws from it."""

    def samples(self) -> list[Plan]:
        """A few plans that between them have all that could be too hard for the expert."""

    def drafts(self, plan: Plan, home_rad: np.ndarray, rng: np.random.Generator) -> Iterator[Draft]:
        """Draw after draw of an episode."""

    def word(self, plan: Plan, task: Task, views: Sequence[View], seed: int) -> Wording | None:
        """Sentences, given the table as each step begins. None if an object can't be named."""

    def asked(self, sentence: str, task: Task, views: Sequence[View]) -> Task | None:
        """The task with only the speeds that a sentence names. None if it means anything else."""

    def improvise(
        self, sentence: str, objects: Sequence[str] | None, setting: "Setting"
    ) -> Iterator[Draft]:
        """Draws of a table for a typed sentence. One that it can't read is refused."""

    def free_drafts(
        self, sentence: str, objects: Sequence[str] | None, setting: "Setting"
    ) -> Iterator[Draft]:
        """Draws without a task. Without `objects`, they have those that any words of it name."""

    def meaning(self, sentence: str, view: View) -> tuple[Task, str]:
        """What a typed sentence asks on a table, and its nearest wording; or else it is refused."""

    def has_room(self, sentence: str, view: View) -> bool:
        """Whether a sentence can be read, and its objects suit it and lie clear of the others."""

    def contrast_parts(self) -> list[str]:
        """The parts of its sentences that `contrast` can change."""

    def contrast(
        self, part: str, sentence: str, step: Step, view: View, seed: int
    ) -> tuple[str, str] | None:
        """For a step and one of its sentences: a true sentence, and one that asks for something
        else on this table by one part alone. None if there is no such pair."""

    def sentence_bounds(self) -> tuple[int, str]:
        """A length that no sentence exceeds, and every character that one can hold."""

    def frames_allowed(self, expert_frames: int) -> int:
        """A policy's time for a task that took the expert so long."""

    def verb(self, step: Step, count: int) -> str | None:
        """What this scenario calls a step among `count` objects, if it has such a step."""

    def remedy(self, body: Body) -> str:
        """The keys to look at if the robot can't see or handle a body."""

    def model_name(self, place: int, body: Body) -> str:
        """Which of `models` shows a body."""

    def stored_body(self, stored: Mapping[str, Any]) -> Body:
        """The body of an entry in a corpus's `start.objects`."""


@dataclass(frozen=True)
class Setting:
    """What a table is improvised for."""

    home_rad: np.ndarray
    eye: np.ndarray  # (4, 4), as in `View`
    rng: np.random.Generator
