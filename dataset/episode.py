"""One episode of a corpus. Its frames are read when they are asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.storage import version_1
from dataset.storage.columns import ACTION, CONTACTS, EYE, JOINT_ANGLES, OBJECT_POSES, STATE
from dataset.storage.labels import Calibration, Span, in_turn, read_cameras, read_start
from dataset.storage.manifest import EPISODES
from dataset.tasks.curriculum import Plan
from dataset.tasks.layout import Body, lay_out
from dataset.tasks.listed.curriculum import ListedCurriculum
from dataset.tasks.listed.patterns import Pattern
from dataset.tasks.motion import PARTIES, Motion
from dataset.tasks.sampled.references import View
from dataset.tasks.task import Start

if TYPE_CHECKING:
    from dataset.corpus import Corpus


@dataclass(frozen=True, kw_only=True)
class Episode:
    corpus: "Corpus" = field(repr=False)
    index: int
    length: int
    descriptions: list[str]
    task: str
    fold: int
    pattern_number: int
    repeat: int
    combination: Pattern | None  # objects, target, verb and speed, where patterns are listed
    objects: tuple[str, ...]  # their names, left to right; an imported episode has none,
    steps: Sequence[Span]  # and no steps
    chunk: int
    path: str
    row_group: int
    first_frame: int

    @property
    def action(self) -> Pattern | None:
        """The same as `combination`."""
        return self.combination

    @property
    def pattern(self) -> int:
        """The same as `pattern_number`, and as the column of that name."""
        return self.pattern_number

    @property
    def plan(self) -> Plan:
        listed = self.descriptions if self.combination else ()
        return Plan(self.fold, self.pattern_number, self.repeat, self.combination, listed)

    @property
    def frame_tasks(self) -> list[str]:
        """Its wordings, which its frames take in turn."""
        first = self.task if self.task in self.descriptions else self.descriptions[0]
        return in_turn(self.descriptions, first, self.length)

    @property
    def reserved_descriptions(self) -> list[str]:
        """Sentences in the phrasings that only tests may use."""
        return self.corpus.detail(self, "reserved_descriptions") or []

    @cached_property
    def start(self) -> Start:
        """The objects, the arm, the light and the cameras before the robot moved."""
        curriculum = self.corpus.curriculum
        if curriculum is None:
            raise NicoError(f"{self.corpus.location} was imported, so it has no scene.")
        if (stored := self.corpus.detail(self, "start")) is not None:
            with self.corpus.files.reading(EPISODES):
                return read_start(stored, curriculum)
        if isinstance(curriculum, ListedCurriculum) and (
            start := version_1.recover_start(self, curriculum)
        ):
            return start
        raise NicoError(f"episode {self.index} doesn't follow from its corpus's seed.")

    @property
    def bodies(self) -> tuple[Body, ...]:
        if self.combination and self.corpus.curriculum:
            return tuple(self.corpus.curriculum.models[name] for name in self.objects)
        return self.start.bodies

    @property
    def cameras(self) -> dict[str, Calibration]:
        """Each camera's intrinsics and pose. A corpus of format version 1 has none."""
        with self.corpus.files.reading(EPISODES):
            return read_cameras(self.corpus.detail(self, "cameras") or ())

    @property
    def joints(self) -> np.ndarray:
        """(T, actions) as sensed, in radians unless the corpus was imported."""
        return self.read(STATE)

    @property
    def commands(self) -> np.ndarray:
        """(T, actions): the angles commanded next."""
        return self.read(ACTION)

    @property
    def true_angles_rad(self) -> np.ndarray:
        """(T, joints): every joint that moves, without the sensors' noise."""
        if JOINT_ANGLES in self.corpus.columns or not self.corpus.scenario:
            return self.read(JOINT_ANGLES)
        deviation_rad = self.corpus.scenario.variation.joint_noise_rad
        return self.joints - version_1.sensor_noise_rad(self.start, deviation_rad, self.length)

    @property
    def images(self) -> np.ndarray:
        """(T, H, W, 3) uint8, from the eye."""
        return self.read(EYE)

    @property
    def object_poses(self) -> np.ndarray:
        """(T, K, 7): x, y, z, qw, qx, qy, qz."""
        return self._own_poses(self.read(OBJECT_POSES))

    @property
    def contacts(self) -> np.ndarray:
        """(T, 4 + K, 4 + K) bool, between the hand, arm, robot, table and each object."""
        return self._own_contacts(self.read(CONTACTS))

    def read(self, column: str, frames: Any = slice(None)) -> np.ndarray:
        """Any column, for all frames or for a slice or list of them. Images come decoded."""
        ((_, cells),) = self.corpus.stream([self], [column])
        return self.corpus.decode(self, column, cells[column][frames])

    def motion(self, cells: Mapping[str, np.ndarray]) -> Motion:
        """What the judge reads, from the cells of `Corpus.stream`. Version 1 has no contacts."""
        contacts = np.zeros((self.length, *[len(PARTIES) + len(self.objects)] * 2), bool)
        if CONTACTS in cells:
            contacts = self._own_contacts(cells[CONTACTS])
        return Motion(self.bodies, self._own_poses(cells[OBJECT_POSES]).astype(float), contacts)

    def views(self, cells: Mapping[str, np.ndarray]) -> list[View]:
        """The table as each step begins, from the cells of `Corpus.stream`."""
        poses, eye = self._own_poses(cells[OBJECT_POSES]), self.cameras.get("eye")
        pose = eye.world_from_camera if eye else np.eye(4)  # names need no eye
        return [View(lay_out(self.bodies, poses[step.first_frame]), pose) for step in self.steps]

    def _own_poses(self, padded: np.ndarray) -> np.ndarray:
        return padded.reshape(self.length, -1, 7)[:, : len(self.objects)]

    def _own_contacts(self, padded: np.ndarray) -> np.ndarray:
        side, own = round(padded.shape[1] ** 0.5), len(PARTIES) + len(self.objects)
        return padded.reshape(self.length, side, side)[:, :own, :own] > 0
