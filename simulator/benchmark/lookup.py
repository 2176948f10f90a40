"""The simplest policy that could pass: mean trajectories, chosen by matching colours."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import ImageColor
from scipy import ndimage

from dataset.corpus import Corpus
from dataset.plumbing.console import progress
from dataset.skills.library import SkillFile
from dataset.storage.columns import ACTION, OBJECT_POSES
from dataset.storage.labels import Span
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Curriculum, Plan, Scenario
from dataset.tasks.listed.curriculum import ListedCurriculum
from dataset.tasks.sampled.curriculum import OpenCurriculum
from dataset.tasks.sampled.scenario import OpenScenario
from simulator.benchmark.crew import crew
from simulator.generation import REPEATS
from simulator.tabletop.actions import Done
from simulator.tabletop.demonstration import demonstrate, episode_rng
from simulator.tabletop.observation import Observation
from simulator.tabletop.world import World

NEIGHBOURS = 8  # whose mean is replayed; the best on development trials
SPREAD_M = 0.05  # beyond the nearest, so that a small corpus's far places are left out
LEAST_SHARE = 0.002  # of the picture, for a patch of colour to be an object
Key = tuple[str | None, str | None]  # a verb and its variant
_world: World | None = None


class Entry(NamedTuple):
    """A training step."""

    key: Key
    speed: str | None
    places_m: np.ndarray  # (roles, 3)
    actions_rad: np.ndarray


class Asked(NamedTuple):
    key: Key
    speed: str | None
    colours: list[frozenset[str] | None]  # for each role; None for any


class Lookup:
    """It is spared understanding, since the scenario's own grammar reads each sentence for it.

    It takes a patch of each named colour, and replays the mean of the training steps of that skill
    and speed whose objects lay nearest. Of several patches, the most central is the best guess.
    """

    def __init__(self, scenario: Scenario, entries: Sequence[Entry]) -> None:
        self._curriculum, self._entries = curriculum_of(scenario), defaultdict(list)
        for entry in entries:
            self._entries[entry.key].append(entry)
        self._middle_m = np.median([entry.places_m[0] for entry in entries], 0)
        paints = scenario.colours if isinstance(scenario, OpenScenario) else scenario.objects
        self._colours = {name: ImageColor.getrgb(own.colour) for name, own in paints.items()}

    def __call__(self, seen: Observation) -> np.ndarray | Done:
        if seen.frame == 0:
            self._steps = iter(_read(self._curriculum, seen.instruction))
        if not (asked := next(self._steps, None)):
            return Done()
        patches, places_m = self._patches(seen), []
        for colours in asked.colours:
            wanted = {self._colours.get(name) for name in colours or self._colours}
            fitting = [n for n, (rgb, _) in enumerate(patches) if rgb in wanted]
            if not fitting:
                return Done("no patch has that colour")
            places_m.append(patches.pop(fitting[0])[1])
        entries = self._entries[asked.key]
        if not (entries := [e for e in entries if asked.speed in (None, e.speed)] or entries):
            return Done("training had no such step")
        distances_m = [np.linalg.norm(e.places_m[:, :2] - np.array(places_m)) for e in entries]
        order = np.argsort(distances_m, kind="stable")
        nearest = [entries[n] for n in order if distances_m[n] < min(distances_m) + SPREAD_M]
        alike = [entry.actions_rad for entry in nearest if entry.speed == nearest[0].speed]
        return _mean(alike[:NEIGHBOURS])

    def _patches(self, seen: Observation) -> list[tuple[tuple[int, ...], np.ndarray]]:
        """The colour and the place (2,) on the table of each, the most central first."""
        image, eye = seen.image, seen.cameras["eye"]
        table = np.median(image[::4, ::4], (0, 1))
        hues = _hues(np.array([*self._colours.values(), table, (128, 128, 128)]))
        nearest, found = (_hues(image) @ hues.T).argmax(2), []
        for number, rgb in enumerate(self._colours.values()):
            labels = ndimage.label(ndimage.binary_opening(nearest == number))[0]
            for label, size in enumerate(np.bincount(labels.ravel())[1:], 1):
                if size > LEAST_SHARE * labels.size:
                    row, column = np.argwhere(labels == label).mean(0)
                    pose = eye.world_from_camera
                    ray = pose[:3, :3] @ np.linalg.solve(eye.intrinsics, [column, row, 1])
                    place_m = pose[:3, 3] + ray * (self._middle_m[2] - pose[2, 3]) / ray[2]
                    found.append((rgb, place_m[:2]))
        return sorted(found, key=lambda own: float(np.linalg.norm(own[1] - self._middle_m[:2])))


def entries_in(corpus: Corpus, fold: int) -> list[Entry]:
    """Of a corpus's training episodes."""
    curriculum = corpus.curriculum
    return [
        entry
        for episode, cells in corpus.stream(corpus.split(fold)[0], [ACTION, OBJECT_POSES])
        for entry in _entries(curriculum, episode.steps, episode.motion(cells).poses, cells[ACTION])
    ]


def entries_of(
    scenario: Scenario, files: Sequence[SkillFile], fold: int, workers: int
) -> list[Entry]:
    """Of the training episodes that the scenario's default corpus would have. None is filmed."""
    size = scenario.episodes if isinstance(scenario, OpenScenario) else REPEATS
    plans = [plan for plan in curriculum_of(scenario, files).plans(size) if plan.fold != fold]
    entries = []
    with (
        crew(workers, _open, scenario, files) as (pool, _),
        progress("Filling the lookup table", len(plans)) as advance,
    ):
        for own in pool.map(_rehearse, plans, chunksize=16):
            entries += own
            advance(1)
    return entries


def _open(scenario: Scenario, files: Sequence[SkillFile]) -> None:
    global _world
    _world = World(curriculum_of(scenario, files))


def _rehearse(plan: Plan) -> list[Entry]:
    if _world is None:
        raise RuntimeError("this process has no world")
    shown = demonstrate(_world, plan, episode_rng(plan, 0))
    poses, actions_rad = shown.recording.object_poses, shown.recording.actions_rad
    return list(_entries(_world.curriculum, shown.label.steps, poses, actions_rad))


def _entries(
    curriculum: Curriculum | None, steps: Sequence[Span], poses: np.ndarray, actions_rad: np.ndarray
) -> Iterator[Entry]:
    ends = [*(step.first_frame for step in steps[1:]), len(poses)]
    for step, end in zip(steps, ends, strict=True):
        key = curriculum.verb(step, poses.shape[1]) if curriculum else None, step.variant
        places_m = poses[step.first_frame, list(step.objects), :3]
        yield Entry(key, step.speed, places_m, actions_rad[step.first_frame : end].astype("f4"))


def _read(curriculum: Curriculum, sentence: str) -> list[Asked]:
    if isinstance(curriculum, ListedCurriculum):
        meant = curriculum.language.concepts(sentence)
        return [Asked((meant["verb"], None), meant["speed"], [frozenset([meant["object"]])])]
    readings = (
        curriculum.parser.readings(sentence) if isinstance(curriculum, OpenCurriculum) else ()
    )
    return [
        Asked((order.skill, order.variant), order.speed, [own.colours for own in order.references])
        for order in min(readings, key=lambda own: [order.skill for order in own], default=())
    ]


def _hues(colours: np.ndarray) -> np.ndarray:
    return (colours + 8.0) / np.linalg.norm(colours + 8.0, axis=-1, keepdims=True)


def _mean(trajectories: Sequence[np.ndarray]) -> np.ndarray:
    """Each is first stretched to their mean length."""
    length = round(np.mean([len(own) for own in trajectories]))
    return np.mean([ndimage.zoom(own, (length / len(own), 1), order=1) for own in trajectories], 0)
