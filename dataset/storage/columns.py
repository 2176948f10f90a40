"""The columns of the frames table, declared as LeRobot declares them."""

import json
from collections.abc import Mapping, Sequence
from math import prod
from typing import Any, Literal, Self

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, Field, PositiveInt, model_validator

from dataset.tasks.curriculum import Scenario
from dataset.tasks.motion import FPS, PARTIES
from dataset.tasks.sections import MAX_IMAGE_SIDE

EYE = "observation.images.eye"
FEATURES = "observation.features"
STATE = "observation.state"
ACTION = "action"
# LeRobot's policies would take these for inputs and outputs, if they began as the two above do.
HAND_POSE, HAND_ACTION = "hand_pose", "hand_action"
OBJECT_POSES = "object_poses"
JOINT_ANGLES = "joint_angles"
CONTACTS = "contacts"
DEPTH = "depth."  # not an image column, since LeRobot's policies take each of those for colour
STEP_INDEX = "step_index"
INDICES = ("frame_index", "episode_index", "index", "task_index")


class Column(BaseModel):
    dtype: Literal["image", "float32", "int64", "uint8"]
    shape: tuple[PositiveInt, ...] = Field(min_length=1, max_length=3)
    names: Sequence[str] | None = None
    # LeRobot has no key for it, so it goes in nico.json.
    unit: str = Field(default="", exclude=True)

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if len(self.shape) != (3 if self.dtype == "image" else 1):
            raise ValueError(f"the shape {self.shape} doesn't suit {self.dtype}")
        if prod(self.shape) > 3 * MAX_IMAGE_SIDE**2:
            raise ValueError(
                f"the shape {self.shape} is over the limit of {MAX_IMAGE_SIDE}² pixels"
            )
        return self

    @property
    def arrow_type(self) -> pa.DataType:
        if self.dtype == "image":
            return pa.struct([("bytes", pa.binary()), ("path", pa.string())])
        value = pa.type_for_alias(self.dtype)
        return value if self.shape == (1,) else pa.list_(value, self.shape[0])

    @property
    def hugging_face_type(self) -> dict[str, Any]:
        if self.dtype == "image":
            return {"_type": "Image"}
        value = {"dtype": self.dtype, "_type": "Value"}
        return (
            value
            if self.shape == (1,)
            else {"feature": value, "length": self.shape[0], "_type": "List"}
        )


Columns = Mapping[str, Column]


def camera_columns(camera: str) -> tuple[str, str, str]:
    """The names of a camera's colour, depth and mask columns."""
    return f"observation.images.{camera}", f"{DEPTH}{camera}", f"masks.{camera}"


def is_plane(name: str) -> bool:
    """Whether a column holds a number for each pixel."""
    return name.startswith((DEPTH, "masks."))


def read_as(name: str) -> str:
    """A stored column's name in Python. Depth has one name there, whatever the format version."""
    return f"observation.images.{name[len(DEPTH) :]}_depth" if name.startswith(DEPTH) else name


def motion_columns(joints: Sequence[str], unit: str) -> dict[str, Column]:
    """The columns that every corpus has."""
    angles = Column(dtype="float32", shape=(len(joints),), names=joints, unit=unit)
    timestamp = Column(dtype="float32", shape=(1,), unit="s")
    index = Column(dtype="int64", shape=(1,))
    return {STATE: angles, ACTION: angles, "timestamp": timestamp} | dict.fromkeys(INDICES, index)


def scenario_columns(
    scenario: Scenario, actions: Sequence[str], joints: Sequence[str], hand: Sequence[str]
) -> dict[str, Column]:
    cameras, columns = scenario.camera, {}
    size, axes = (cameras.height, cameras.width), ["height", "width", "channels"]
    for colour, depth, mask in map(camera_columns, cameras.names):
        columns[colour] = Column(dtype="image", shape=(*size, 3), names=axes, unit="8-bit sRGB")
        if cameras.depth:
            unit = "row by row: m along the camera's axis, or 0"
            columns[depth] = Column(dtype="float32", shape=(prod(size),), unit=unit)
        if cameras.masks:
            unit = "row by row: 1 + an object's place from the left, or 0"
            columns[mask] = Column(dtype="uint8", shape=(prod(size),), unit=unit)
    parts = ("x", "y", "z", "qw", "qx", "qy", "qz")
    names = [f"object{place}_{part}" for place in range(scenario.most_objects) for part in parts]
    columns[OBJECT_POSES] = Column(
        dtype="float32", shape=(len(names),), names=names, unit="m and unit quaternion"
    )
    parties = len(PARTIES) + scenario.most_objects
    columns[CONTACTS] = Column(
        dtype="uint8",
        shape=(parties**2,),
        unit=f"{parties} × {parties}: 1 where two of {', '.join(PARTIES)} and the objects touched",
    )
    columns[JOINT_ANGLES] = Column(dtype="float32", shape=(len(joints),), names=joints, unit="rad")
    unit = "m, unit quaternion and rad"
    pose = Column(dtype="float32", shape=(len(hand),), names=hand, unit=unit)
    columns |= {HAND_POSE: pose, HAND_ACTION: pose}
    columns[STEP_INDEX] = Column(dtype="int64", shape=(1,))
    return columns | motion_columns(actions, "rad")


def index_columns(
    length: int, *, episode: int, first_frame: int, tasks: Sequence[int]
) -> dict[str, np.ndarray]:
    """The values that follow from an episode's place in its corpus. Its tasks take turns."""
    frame = np.arange(length)
    numbers = frame, np.full(length, episode), first_frame + frame, np.resize(tasks, length)
    return {"timestamp": frame / FPS} | dict(zip(INDICES, numbers, strict=True))


def arrow_schema(columns: Columns) -> pa.Schema:
    """The schema, with the metadata that makes Hugging Face `datasets` decode images."""
    features = {name: column.hugging_face_type for name, column in columns.items()}
    return pa.schema(
        [(name, column.arrow_type) for name, column in columns.items()],
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
