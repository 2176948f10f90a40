"""An episode's labels, and their row in the episodes table."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np
import pyarrow as pa

from dataset.tasks.curriculum import Curriculum, Plan
from dataset.tasks.task import Start, Step

_TEXTS = pa.list_(pa.string())
_STEP = {
    "skill": pa.string(),
    "objects": pa.list_(pa.int64()),
    "speed": pa.string(),
    "variant": pa.string(),
    "first_frame": pa.int64(),
    "sentences": _TEXTS,
}
# Where every row is empty or null, the values can't tell a column's type.
TYPES = {
    "steps": pa.list_(pa.struct(_STEP)),
    "reserved_descriptions": _TEXTS,
}


@dataclass(frozen=True, kw_only=True)
class Span(Step):
    """A step as it was done in an episode. It lasts until the next one's first frame."""

    first_frame: int
    sentences: Sequence[str]

    @property
    def step(self) -> Step:
        return Step(self.skill, self.objects, self.speed, self.variant)


@dataclass(frozen=True)
class Calibration:
    """A pinhole camera as OpenCV has it: x right, y down, z ahead, and whole pixels at centres."""

    intrinsics: np.ndarray  # (3, 3)
    world_from_camera: np.ndarray  # (4, 4)

    def points_m(self, depth_m: np.ndarray) -> np.ndarray:
        """The points (..., H, W, 3) in the world that depth images (..., H, W) show."""
        rows, columns = np.indices(depth_m.shape[-2:])
        rays = np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(self.intrinsics).T
        turn, position_m = self.world_from_camera[:3, :3], self.world_from_camera[:3, 3]
        return depth_m[..., None] * (rays @ turn.T) + position_m


@dataclass(frozen=True, kw_only=True)
class Label:
    """All that is stored of an episode but its frames. An imported one has no start."""

    plan: Plan
    length: int
    descriptions: Sequence[str]
    task: str
    reserved: Sequence[str] = ()
    steps: Sequence[Span] = ()
    start: Start | None = None
    cameras: Mapping[str, Calibration] = field(default_factory=dict)
    draws: int = 1  # that the expert tried, the one that was kept included
    first_draw: Sequence[tuple[str, bool]] = ()  # each skill that it reached, and its success

    def row(self) -> dict[str, Any]:
        """Plain values that JSON can hold."""
        plan = self.plan
        row = {
            "tasks": in_turn(self.descriptions, self.task, self.length),
            "length": self.length,
            "descriptions": list(self.descriptions),
            "fold": plan.fold,
            "pattern": plan.pattern_number,
            "repeat": plan.repeat,
        }
        if not self.start:
            return row
        return row | {
            "objects": [body.name for body in self.start.bodies],
            **(plan.combination._asdict() if plan.combination else {}),
            "steps": [asdict(span) for span in self.steps],
            "reserved_descriptions": list(self.reserved),
            "start": start_row(self.start),
            "cameras": [
                {"name": name} | {key: value.ravel().tolist() for key, value in asdict(own).items()}
                for name, own in self.cameras.items()
            ],
            "draws": self.draws,
            "first_draw": [{"skill": name, "success": won} for name, won in self.first_draw],
        }


def in_turn(descriptions: Sequence[str], first: str, length: int) -> list[str]:
    """An episode's wordings as its frames take them in turn, so that a learner meets them all."""
    place = descriptions.index(first)
    return [*descriptions[place:], *descriptions[:place]][:length]


def step_indices(steps: Sequence[Span], length: int) -> np.ndarray:
    """(T,): the step that each frame belongs to."""
    return np.searchsorted([step.first_frame for step in steps], np.arange(length), "right") - 1


def read_spans(stored: Sequence[Mapping[str, Any]]) -> list[Span]:
    """A real robot's corpus may give only each step's first frame and sentences."""
    return [
        Span(**{"skill": "", **step, "objects": tuple(step.get("objects", ()))}) for step in stored
    ]


def read_cameras(stored: Sequence[Mapping[str, Any]]) -> dict[str, Calibration]:
    return {
        camera["name"]: Calibration(
            np.reshape(camera["intrinsics"], (3, 3)),
            np.reshape(camera["world_from_camera"], (4, 4)),
        )
        for camera in stored
    }


def read_start(stored: Mapping[str, Any], curriculum: Curriculum) -> Start:
    return Start(
        bodies=tuple(map(curriculum.stored_body, stored["objects"])),
        poses=np.array([thing["pose"] for thing in stored["objects"]]),
        joints_rad=np.array(stored["joints_rad"]),
        towards_sun=tuple(stored["towards_sun"]),
        sun=stored["sun"],
        sky=stored["sky"],
        table_srgb=tuple(stored["table_srgb"]),
        camera_shift_m=np.array(stored["camera_shift_m"]),
        camera_turn_rad=np.array(stored["camera_turn_rad"]),
        noise_seed=stored["noise_seed"],
    )


def start_row(start: Start) -> dict[str, Any]:
    objects = [
        {
            "name": thing.name,
            "colour": thing.body.colour,
            "shape": thing.body.shape,
            "rgb": thing.body.rgb,
            "size_m": thing.solid.size_m.tolist(),
            "mass_kg": thing.solid.mass_kg,
            "pose": thing.pose.tolist(),
        }
        for thing in start.layout
    ]
    others = (own.name for own in fields(start) if own.name not in ("bodies", "poses"))
    return {"objects": objects} | {name: np.array(getattr(start, name)).tolist() for name in others}
