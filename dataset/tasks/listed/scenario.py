"""A scenario: the objects, words, variation, cameras and split of one experiment."""

from collections.abc import Iterable
from string import Formatter
from typing import Annotated, Any, Literal, Self

from PIL import ImageColor
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

FPS = 25
EPISODE_FRAMES = {"slow": 100, "fast": 50}
HORIZON_FRAMES = max(EPISODE_FRAMES.values())
MAX_STEP_RAD = 0.2  # of a joint in one frame
SLOTS = ("verb", "object", "speed")
MAX_MESH_FACES = 200_000
MAX_IMAGE_SIDE = 1024


def choices(options: Iterable[object]) -> str:
    return ", ".join(map(str, options))


def _colour(text: str) -> str:
    try:
        channels = ImageColor.getrgb(text)
    except ValueError:
        raise ValueError(f"{text!r} is no colour; write one like '#ff8000' or 'orange'") from None
    if not all(0 <= channel <= 255 for channel in channels):
        raise ValueError(f"{text!r} is no colour; each channel runs from 0 to 255")
    opaque = "#{:02x}{:02x}{:02x}".format(*channels)
    if channels[3:] not in ((), (255,)):
        raise ValueError(f"{text!r} is translucent, and objects are opaque; write {opaque!r}")
    return opaque


def _template(text: str) -> str:
    fields = [part[1:] for part in Formatter().parse(text) if part[1] is not None]
    if sorted(fields) != sorted((slot, "", None) for slot in SLOTS):
        raise ValueError(f"{text!r} must hold {{verb}}, {{object}} and {{speed}}, once each")
    return text


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Colour = Annotated[Text, AfterValidator(_colour)]
Words = Annotated[tuple[Text, ...], BeforeValidator(_listed), Field(min_length=1, max_length=64)]
Verb = Literal["push", "pull", "slide"]
Speed = Literal["slow", "fast"]


class Table(BaseModel):
    """A table of a scenario file."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True
    )


class Mesh(Table):
    """A user's mesh, z up, kept in the scenario so that corpora and runs stand alone."""

    vertices: tuple[tuple[float, float, float], ...] = Field(max_length=3 * MAX_MESH_FACES)
    faces: tuple[tuple[int, int, int], ...] = Field(min_length=4, max_length=MAX_MESH_FACES)

    @model_validator(mode="after")
    def _check_faces(self) -> Self:
        if not all(0 <= corner < len(self.vertices) for face in self.faces for corner in face):
            raise ValueError("a face names a vertex that the mesh lacks")
        return self


class Object(Table):
    colour: Colour
    words: Words
    shape: Annotated[Literal["cube", "cylinder", "prism"], BeforeValidator(_lower)] = "cube"
    mesh: Mesh | None = None
    size_m: float = Field(default=0.04, ge=0.015, le=0.2)  # the longest side of its bounding box


class Variation(Table):
    """How far each episode's draw may stray. Noise is a standard deviation; the rest are limits."""

    placement_m: float = Field(default=0.015, ge=0, le=0.2)
    rotation_deg: float = Field(default=10, ge=0, le=180)
    lighting: float = Field(default=0, ge=0, le=1)
    table_colour: float = Field(default=0, ge=0, le=1)
    camera_m: float = Field(default=0, ge=0, le=0.05)
    camera_deg: float = Field(default=0, ge=0, le=30)
    pixel_noise: float = Field(default=0, ge=0, le=0.25)
    joint_noise_rad: float = Field(default=0, ge=0, le=0.01)


class Cameras(Table):
    width: int = Field(default=160, ge=16, le=MAX_IMAGE_SIDE)
    height: int = Field(default=120, ge=16, le=MAX_IMAGE_SIDE)
    both_eyes: bool = False
    opposite: bool = False
    depth: bool = False
    masks: bool = False

    @property
    def names(self) -> list[str]:
        return ["eye", *["left_eye"] * self.both_eyes, *["opposite"] * self.opposite]


class Split(Table):
    kind: Annotated[
        Literal["patterns", "verb-object", "words", "positions"], BeforeValidator(_lower)
    ] = "patterns"
    held_out: tuple[Words, ...] = ()
    margin_m: float = Field(default=0.01, gt=0, le=0.1)

    @model_validator(mode="after")
    def _check_held_out(self) -> Self:
        if bool(self.held_out) != (self.kind in ("verb-object", "words")):
            raise ValueError("the kinds verb-object and words need held_out, and no other takes it")
        return self


class Scenario(Table):
    objects: dict[Text, Object] = Field(min_length=2, max_length=200)
    groups: tuple[tuple[Text, ...], ...] = Field(min_length=1, max_length=20_000)
    on_table: Literal[2, 3]
    verbs: dict[Verb, Words] = Field(min_length=1)
    speeds: dict[Speed, Words] = Field(min_length=1)
    templates: Annotated[
        tuple[Annotated[Text, AfterValidator(_template)], ...], BeforeValidator(_listed)
    ] = Field(min_length=1, max_length=64)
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

    def has(self, objects: tuple[str, ...], target: int, verb: str, speed: str) -> bool:
        """Whether an episode's labels are among this scenario's."""
        known = len(objects) == self.on_table and self.objects.keys() >= set(objects)
        return known and 0 <= target < len(objects) and verb in self.verbs and speed in self.speeds

    def words(self, slot: str) -> dict[str, tuple[str, ...]]:
        """The words for each verb, object or speed."""
        if slot == "object":
            return {name: thing.words for name, thing in self.objects.items()}
        return {str(k): v for k, v in (self.verbs if slot == "verb" else self.speeds).items()}
