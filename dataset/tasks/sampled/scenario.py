"""An open table: the colours, shapes, skills, words and region that its tasks are drawn from."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from dataset.tasks.layout import TABLE_M
from dataset.tasks.lexicon import normalise
from dataset.tasks.sections import (
    Cameras,
    Colour,
    Section,
    Text,
    Variation,
    Words,
    listed,
    lower,
    require_slots,
)
from dataset.tasks.solids import Mesh, Primitive
from dataset.tasks.task import Step

MAX_ON_TABLE = 8
MAX_MODELS = 192  # shapes times places; the renderer has room for 256 bodies, the robot's included
ANY = "any"
ReferenceKind = Literal["colour", "shape", "position", "size", "relation"]


def _by_class(value: Any) -> Any:
    return value if isinstance(value, dict) else {ANY: value}


def _holding(*slots: str) -> AfterValidator:
    """Checks the slots of each template in a list, or in lists by class."""

    def check(value: Any) -> Any:
        for templates in value.values() if isinstance(value, dict) else [value]:
            for template in templates:
                require_slots(template, slots)
        return value

    return AfterValidator(check)


def _both_ends(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _one_or_two(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value,)


# Words by grammatical class, such as gender. A noun's class picks the words that go with it.
Forms = Annotated[dict[Text, Words], BeforeValidator(_by_class), Field(min_length=1, max_length=16)]
Phrases = Annotated[Forms, _holding("thing")]
Relations = Annotated[Forms, _holding("thing", "anchor")]
Length = Annotated[float, Field(ge=0.015, le=0.2)]
Size = Annotated[
    tuple[Length, ...], BeforeValidator(_one_or_two), Field(min_length=1, max_length=2)
]
Count = Annotated[int, Field(ge=2, le=MAX_ON_TABLE)]


class Paint(Section):
    colour: Colour
    words: Forms


class Shape(Section):
    shape: Annotated[Primitive, BeforeValidator(lower)] = "cube"
    mesh: Mesh | None = None
    sizes_m: tuple[Size, ...] = Field(default=((0.04,),), min_length=1, max_length=16)
    density_kg_m3: float = Field(default=700, ge=50, le=20_000)
    words: Forms


class SkillWords(Section):
    """All that is stored of a skill. It is enough to read its sentences, and runs no code."""

    roles: tuple[Literal["object"]] | tuple[Literal["object"], Literal["other"]]
    phrasings: Words
    reserved: Annotated[tuple[Text, ...], BeforeValidator(listed), Field(max_length=64)] = ()
    variants: dict[Text, Words] = Field(default={}, max_length=64)
    paced: bool = False
    source_sha256: str | None = None  # of a user's file; a built-in skill has none

    @model_validator(mode="after")
    def _check_slots(self) -> Self:
        slots = [*self.roles, "variant"] if self.variants else self.roles
        for phrasing in (*self.phrasings, *self.reserved):
            require_slots(phrasing, slots)
        for phrasing in set(self.phrasings) & set(self.reserved):
            raise ValueError(f"{phrasing!r} is reserved, so it can't be among the phrasings too")
        return self


class Grammar(Section):
    things: Forms  # nouns for an object of any shape
    coloured: Annotated[Forms, _holding("colour", "noun")]
    plain: Phrases
    leftmost: Phrases
    rightmost: Phrases
    nearest: Phrases
    farthest: Phrases
    biggest: Phrases
    smallest: Phrases
    left: Relations
    right: Relations
    front: Relations
    behind: Relations
    slow: Annotated[Words, _holding("step")]
    fast: Annotated[Words, _holding("step")]
    then: Annotated[Words, _holding("first", "rest")]
    sentences: Annotated[Words, _holding("task")]

    @field_validator("then")
    @classmethod
    def _check_beginning(cls, templates: tuple[str, ...]) -> tuple[str, ...]:
        for template in templates:
            if not normalise(template.partition("{rest}")[0]):
                raise ValueError(f"{template!r} can't begin with {{rest}}; put a word before it")
        return templates


class Region(Section):
    """Where the objects' centres lie at the start."""

    x: tuple[float, float]
    y: tuple[float, float]

    @model_validator(mode="after")
    def _check_on_table(self) -> Self:
        for axis, (low, high), edges in zip("xy", (self.x, self.y), TABLE_M.T, strict=False):
            if not edges[0] < low < high < edges[1]:
                raise ValueError(f"{axis} must rise, on a table from {edges[0]} to {edges[1]} m")
        return self


class OpenScenario(Section):
    base: Literal["open"]
    episodes: int = Field(ge=1)
    on_table: Annotated[tuple[Count, Count], BeforeValidator(_both_ends)]
    region_m: Region
    several_steps: float = Field(ge=0, le=1)  # the share of episodes with two or three
    references: Annotated[
        tuple[Annotated[ReferenceKind, BeforeValidator(lower)], ...], BeforeValidator(listed)
    ] = Field(min_length=1)
    colours: dict[Text, Paint] = Field(min_length=1, max_length=64)
    shapes: dict[Text, Shape] = Field(min_length=1)
    skills: dict[Text, SkillWords] = Field(min_length=1, max_length=200)
    grammar: Grammar
    variation: Variation
    camera: Cameras = Cameras()

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        least, most = self.on_table
        if least > most:
            raise ValueError(f"on_table: give the least number first, as in [{most}, {least}]")
        if len(self.shapes) * most > MAX_MODELS:
            raise ValueError(f"shapes: with {most} on the table, the limit is {MAX_MODELS // most}")
        if self.variation.placement_m:
            raise ValueError("variation.placement_m: on the open table, region_m sets the places")
        return self

    @property
    def most_objects(self) -> int:
        return self.on_table[1]

    def has(self, step: Step, count: int) -> bool:
        """Whether a step among `count` objects is one of this scenario's."""
        if step.skill not in self.skills or count > self.most_objects:
            return False
        skill = self.skills[step.skill]
        return (
            len(skill.roles) == len(step.objects) == len(set(step.objects) & set(range(count)))
            and step.variant in (skill.variants or [None])
            and step.speed in (("slow", "fast") if skill.paced else [None])
        )
