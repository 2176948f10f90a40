"""A scenario like the paper's: its objects, words and split, of which every pattern is listed."""

from functools import partial
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dataset.tasks.sections import (
    Cameras,
    Colour,
    Section,
    Speed,
    Text,
    Variation,
    Words,
    choices,
    listed,
    lower,
    require_slots,
)
from dataset.tasks.solids import Mesh

EPISODE_FRAMES = {"slow": 100, "fast": 50}
SLOTS = ("verb", "object", "speed")
Verb = Literal["push", "pull", "slide"]
Template = Annotated[Text, AfterValidator(partial(require_slots, slots=SLOTS))]


class Object(Section):
    colour: Colour
    words: Words
    shape: Annotated[Literal["cube", "cylinder", "prism"], BeforeValidator(lower)] = "cube"
    mesh: Mesh | None = None
    size_m: float = Field(default=0.04, ge=0.015, le=0.2)  # the longest side of its bounding box
    mass_kg: float = Field(default=0.1, ge=0.005, le=5)


class Split(Section):
    kind: Annotated[
        Literal["patterns", "verb-object", "words", "positions"], BeforeValidator(lower)
    ] = "patterns"
    held_out: tuple[Words, ...] = ()
    margin_m: float = Field(default=0.01, gt=0, le=0.1)

    @model_validator(mode="after")
    def _check_held_out(self) -> Self:
        if bool(self.held_out) != (self.kind in ("verb-object", "words")):
            raise ValueError("the kinds verb-object and words need held_out, and no other takes it")
        return self


class ListedScenario(Section):
    objects: dict[Text, Object] = Field(min_length=2, max_length=200)
    groups: tuple[tuple[Text, ...], ...] = Field(min_length=1, max_length=20_000)
    on_table: Literal[2, 3]
    verbs: dict[Verb, Words] = Field(min_length=1)
    speeds: dict[Speed, Words] = Field(min_length=1)
    templates: Annotated[tuple[Template, ...], BeforeValidator(listed)] = Field(
        min_length=1, max_length=64
    )
    variation: Variation = Variation()
    camera: Cameras = Cameras()
    split: Split = Split()

    @model_validator(mode="after")
    def _check_groups(self) -> Self:
        for group in self.groups:
            for name in group:
                if name not in self.objects:
                    raise ValueError(
                        f"groups: {name!r} is no object; choose from {choices(self.objects)}"
                    )
            if len(set(group)) < max(len(group), self.on_table):
                raise ValueError(
                    f"groups: {list(group)} must hold {self.on_table} or more objects, once each"
                )
        return self

    @property
    def most_objects(self) -> int:
        return self.on_table

    def has(self, objects: tuple[str, ...], target: int, verb: str, speed: str) -> bool:
        """Whether an episode's labels are among this scenario's."""
        known = len(objects) == self.on_table and self.objects.keys() >= set(objects)
        return known and 0 <= target < len(objects) and verb in self.verbs and speed in self.speeds

    def words(self, slot: str) -> dict[str, tuple[str, ...]]:
        """The words for each verb, object or speed."""
        if slot == "object":
            return {name: thing.words for name, thing in self.objects.items()}
        return {str(k): v for k, v in (self.verbs if slot == "verb" else self.speeds).items()}
