"""What every kind of scenario file has: its kinds of value, its variation and its cameras."""

from collections.abc import Iterable
from string import Formatter
from typing import Annotated, Any, Literal

from PIL import ImageColor
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
)

MAX_IMAGE_SIDE = 1024


def choices(options: Iterable[object]) -> str:
    return ", ".join(map(str, options))


def require_slots(template: str, slots: Iterable[str]) -> str:
    """Refuse a template that doesn't hold each slot once, and nothing else in braces."""
    wanted = list(slots)
    fields = [part[1:] for part in Formatter().parse(template) if part[1] is not None]
    if sorted(fields) != sorted((slot, "", None) for slot in wanted):
        listing = choices(f"{{{slot}}}" for slot in wanted)
        raise ValueError(f"{template!r} must hold {listing}, once each")
    return template


def lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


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


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Colour = Annotated[Text, AfterValidator(_colour)]
Words = Annotated[tuple[Text, ...], BeforeValidator(listed), Field(min_length=1, max_length=64)]
Speed = Literal["slow", "fast"]


class Section(BaseModel):
    """A table of a scenario file."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True
    )


class Variation(Section):
    """How far each episode's draw may stray. Noise is a standard deviation; the rest are limits."""

    placement_m: float = Field(default=0.015, ge=0, le=0.2)
    rotation_deg: float = Field(default=10, ge=0, le=180)
    lighting: float = Field(default=0, ge=0, le=1)
    table_colour: float = Field(default=0, ge=0, le=1)
    camera_m: float = Field(default=0, ge=0, le=0.05)
    camera_deg: float = Field(default=0, ge=0, le=30)
    pixel_noise: float = Field(default=0, ge=0, le=0.25)
    joint_noise_rad: float = Field(default=0, ge=0, le=0.01)


class Cameras(Section):
    width: int = Field(default=160, ge=16, le=MAX_IMAGE_SIDE)
    height: int = Field(default=120, ge=16, le=MAX_IMAGE_SIDE)
    both_eyes: bool = False
    opposite: bool = False
    depth: bool = False
    masks: bool = False

    @property
    def names(self) -> list[str]:
        wanted = {"eye": True, "left_eye": self.both_eyes, "opposite": self.opposite}
        return [name for name, there in wanted.items() if there]
