"""Stored JSON records: read with their format version checked, and compared in words."""

import json
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from dataset.plumbing.errors import NicoError

Model = TypeVar("Model", bound=BaseModel)


def require_known_version(name: object, version: object, newest: int) -> None:
    """Refuse a file whose format version is not one of 1 to `newest`."""
    if version not in range(1, newest + 1):
        raise NicoError(
            f"{name} has format version {version!r}, and this release reads up to {newest}; "
            "upgrade nico-tabletop."
        )


def parse(model: type[Model], text: bytes, name: object, newest: int | None = None) -> Model:
    """JSON as a model. With `newest`, an unknown `format_version` is refused before all else."""
    try:
        fields = json.loads(text)
        if newest and isinstance(fields, dict) and "format_version" in fields:
            require_known_version(name, fields["format_version"], newest)
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise NicoError(f"{name} is not valid: {where}: {first['msg']}.") from None
    except (ValueError, RecursionError) as error:
        raise NicoError(f"{name} is not valid JSON: {error}.") from None


def differences(old: BaseModel, new: BaseModel) -> list[str]:
    """The fields of `new` that `old` has otherwise, in words."""
    found = []
    for key in type(new).model_fields:
        was, now = getattr(old, key), getattr(new, key)
        if isinstance(was, BaseModel) or isinstance(now, BaseModel):
            # Unlike ==, this minds the order of a scenario's objects.
            if to_json(was) != to_json(now):
                found.append(f"another {key}")
        elif was != now:
            found.append(f"{key} {was}, not {now}")
    return found
