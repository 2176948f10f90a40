"""Auditing a corpus: its files, its labels and its split."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np

from dataset.corpus import Corpus, Episode
from dataset.plumbing.console import progress
from dataset.plumbing.folders import is_litter
from dataset.skills.library import SkillFile, SkillFiles, read_skill_files
from dataset.storage.columns import ACTION, OBJECT_POSES, STATE, STEP_INDEX, index_columns
from dataset.storage.files import DamagedFileError
from dataset.storage.label_checks import LabelChecker
from dataset.storage.labels import step_indices
from dataset.storage.leakage import Trajectories, broken_splits
from dataset.storage.manifest import EPISODES, INFO, MANIFEST, TASKS
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.motion import MAX_STEP_RAD

CHECKS = ("hashes", "schema", "indices", "frames", "smoothness", "labels", "leakage")
MAX_STEP_OF_RANGE = 0.25  # for joints that have no unit


@dataclass(frozen=True)
class Fault:
    check: str
    file: str
    message: str


@dataclass(frozen=True)
class Audit:
    faults: list[Fault]
    skipped: dict[str, str]  # each check that could not be made in full, and why
    passed: list[str] = field(default_factory=list)  # each that was, and found nothing
    # By skill, the episode and number of each step that needs its user's code to be judged.
    unjudged: dict[str, list[tuple[int, int]]] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return not self.faults


def verify(location: str | Path, skills: SkillFiles = ()) -> Audit:
    """Run every check that the corpus's columns allow. Shards are read one at a time.

    Steps of users' skills are judged only if their files are among `skills`.
    """
    try:
        corpus = Corpus(location)
        auditor = _Auditor(corpus, read_skill_files(skills))
    except DamagedFileError as error:
        skipped = dict.fromkeys(CHECKS[1:], "the metadata can't be read")
        return Audit([Fault("hashes", error.path, error.fault)], skipped)
    faults = [*auditor.check_files(), *auditor.check_shards(), *auditor.check_leakage()]
    failed, gaps = {fault.check for fault in faults}, auditor.gaps()
    sound = [check for check in CHECKS if check not in failed]
    skipped = {check: gaps[check] for check in sound if check in gaps}
    passed = [check for check in sound if check not in gaps]
    return Audit(faults, skipped, passed, auditor.labels.unjudged if auditor.labels else {})


class _Auditor:
    def __init__(self, corpus: Corpus, files: Sequence[SkillFile]) -> None:
        self.corpus, self.trajectories = corpus, Trajectories()
        self.shards = {path: list(own) for path, own in groupby(corpus, lambda e: e.path)}
        self.images = [name for name, column in corpus.columns.items() if column.dtype == "image"]
        judged = corpus.scenario if OBJECT_POSES in corpus.columns else None
        self.labels = LabelChecker(curriculum_of(judged, files)) if judged else None
        tasks = corpus.read_table(TASKS)
        if "task" not in tasks.column_names:
            raise corpus.files.damaged(TASKS, "has no column of sentences")
        self.tasks = {task: number for number, task in enumerate(tasks["task"].to_pylist())}
        self._steps: list[tuple[Episode, np.ndarray]] = []  # each joint's low, high and top step
        self._unread: set[str] = set()

    def gaps(self) -> dict[str, str]:
        """The checks that haven't seen every episode, and why."""
        gaps = {}
        if self._unread:
            why = f"{len(self._unread)} of {len(self.shards)} shards can't be read"
            gaps = dict.fromkeys(CHECKS[1:], why)
        elif len(self._steps) < len(self.corpus):
            gaps = dict.fromkeys(("smoothness", "labels", "leakage"), "a number is not finite")
        if not self.images:
            gaps["frames"] = "the corpus has no images"
        if not self.labels:
            gaps["labels"] = "the corpus has no object poses"
        elif self.labels.unjudged:
            gaps.setdefault("labels", self.labels.unjudged_in_words())
        if not self.corpus.folds:
            gaps["leakage"] = "the corpus has no test episodes"
        return gaps

    def check_files(self) -> Iterator[Fault]:
        corpus, manifest = self.corpus, self.corpus.manifest
        for path, record in manifest.files.items():
            try:
                corpus.files.check(path, record)
            except DamagedFileError as error:
                self._unread |= {path} & self.shards.keys()
                yield Fault("hashes", path, error.fault)
        if not corpus.files.remote:  # other readers take every Parquet file that they find
            for stray in sorted(Path(corpus.location).glob("data/**/*.parquet")):
                path = stray.relative_to(corpus.location).as_posix()
                if path not in manifest.files and not is_litter(stray):
                    yield Fault("hashes", path, f"is not listed in {MANIFEST}")
        if (corpus.info.total_episodes, corpus.info.total_frames) != (len(corpus), manifest.frames):
            yield Fault("indices", INFO, "has other totals than the episodes table")
        for fold in corpus.folds:
            chunks = [sorted({episode.chunk for episode in side}) for side in corpus.split(fold)]
            declared = manifest.splits.get(f"fold{fold}", {})
            if set(chunks[0]) & set(chunks[1]) or chunks != [
                declared.get("train"),
                declared.get("test"),
            ]:
                yield Fault(
                    "indices", EPISODES, f"has a fold {fold} that is not the declared chunks"
                )

    def check_shards(self) -> Iterator[Fault]:
        intact = {path: own for path, own in self.shards.items() if path not in self._unread}
        with progress("Verifying", len(intact)) as advance:
            for path, episodes in intact.items():
                failing = defaultdict(list)
                try:
                    for episode, cells in self.corpus.stream(episodes, list(self.corpus.columns)):
                        for problem in dict.fromkeys(self._problems(episode, cells)):
                            failing[problem].append(episode)
                except DamagedFileError as error:
                    self._unread.add(path)
                    yield Fault("schema", path, error.fault)
                for (check, message), guilty in failing.items():
                    yield from _by_file(check, guilty, message)
                advance(1)
        if self._steps:
            low, high, steps = np.array([row for _, row in self._steps]).swapaxes(0, 1)
            limit, words = np.array(MAX_STEP_RAD + 1e-6), f"{MAX_STEP_RAD} rad"
            if self.corpus.manifest.units.get(STATE) != "rad":
                limit = MAX_STEP_OF_RANGE * (high.max(0) - low.min(0))
                words = f"{MAX_STEP_OF_RANGE:.0%} of its range"
            jumpy = [self._steps[row][0] for row in np.flatnonzero((steps > limit).any(1))]
            yield from _by_file("smoothness", jumpy, f"a joint jumps by over {words} in one frame")

    def check_leakage(self) -> Iterator[Fault]:
        for how, episodes in self.trajectories.leaked().items():
            yield from _by_file("leakage", episodes, how)
        for message in self.trajectories.giveaways(self.corpus):
            yield Fault("leakage", EPISODES, message)
        for how, episodes in broken_splits(self.corpus).items():
            yield from _by_file("leakage", episodes, how)

    def _problems(
        self, episode: Episode, cells: dict[str, np.ndarray]
    ) -> Iterator[tuple[str, str]]:
        said = episode.frame_tasks if self.corpus.manifest.format_version >= 3 else [episode.task]
        known = episode.task in episode.descriptions
        tasks = [self.tasks.get(task, -1) if known else -1 for task in said]
        indices = index_columns(
            episode.length, episode=episode.index, first_frame=episode.first_frame, tasks=tasks
        )
        if STEP_INDEX in cells:
            indices[STEP_INDEX] = step_indices(episode.steps, episode.length)
        for name, wanted in indices.items():
            if name not in cells or not np.array_equal(
                cells[name], wanted.astype(cells[name].dtype)
            ):
                yield "indices", f"{name} is wrong"
        for name in self.images:
            try:
                for first in range(0, episode.length, 10):
                    self.corpus.decode(episode, name, cells[name][first : first + 10])
            except DamagedFileError:
                yield "frames", f"a frame of {name} doesn't decode"
        if not all(np.isfinite(cell).all() for cell in cells.values() if cell.dtype.kind == "f"):
            yield "schema", "a number is not finite"
            return
        joints = cells[STATE].reshape(episode.length, -1)
        step = max((np.abs(np.diff(cells[n], axis=0)).max(0) for n in (STATE, ACTION)), key=np.max)
        self._steps.append((episode, np.stack([joints.min(0), joints.max(0), step.reshape(-1)])))
        self.trajectories.add(episode, joints)
        if self.labels:
            yield from self.labels.problems(episode, cells)


def _by_file(check: str, episodes: Sequence[Episode], message: str) -> Iterator[Fault]:
    ordered = sorted(episodes, key=lambda episode: episode.index)
    for path, own in groupby(ordered, lambda episode: episode.path):
        first, *others = (episode.index for episode in own)
        which = f"{len(others) + 1} episodes, from {first} on" if others else f"episode {first}"
        yield Fault(check, path, f"in {which}, {message}")
