"""The benchmark's worlds for a learner that steps them itself, in Gymnasium's terms."""

from collections.abc import Mapping
from contextlib import ExitStack
from numbers import Integral
from typing import Any, Literal

import numpy as np
from gymnasium import spaces

from dataset.plumbing.errors import NicoError
from dataset.skills.library import SkillFiles, read_skill_files
from dataset.sources import Source, open_source
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Side
from dataset.tasks.sections import choices
from simulator.benchmark.suite import MAX_TRIALS, Suite, staged
from simulator.rendering.studio import RendererName
from simulator.tabletop.actions import MAX_REACH_M
from simulator.tabletop.attempts import Attempt, observations
from simulator.tabletop.observation import Observation
from simulator.tabletop.posing import pose_sentence
from simulator.tabletop.problems import Problem
from simulator.tabletop.sentence_space import Sentences
from simulator.tabletop.shaping import Progress
from simulator.tabletop.world import open_worlds

Seen = dict[str, Any]
AXIS_OF_SPLIT = {"train": "plain", "test": "combinations"}
OPTIONS = ("axis", "trial", "seed", "task", "objects")
MAX_WORLDS = 256


class Playground(ExitStack):
    """`split` chooses what `fold` trains on or what it holds out, unless an `axis` is given.

    An episode is never one of the reported trials, unless `reset` is asked for that trial.
    """

    def __init__(
        self,
        count: int,
        scenario: Source = "colours-6",
        fold: int = 0,
        split: Side = "train",
        renderer: RendererName = "raster",
        *,
        skills: SkillFiles = (),
        axis: str | None = None,
        reward: Literal["sparse", "shaped"] = "sparse",
        actions: Literal["joints", "hand"] = "joints",
    ) -> None:
        super().__init__()
        _require_among("split", split, AXIS_OF_SPLIT)
        _require_among("reward", reward, ("sparse", "shaped"))
        _require_among("kind of actions", actions, ("joints", "hand"))
        if not 1 <= count <= MAX_WORLDS:
            raise NicoError(f"{count} worlds is outside the limit of 1 to {MAX_WORLDS}.")
        files = read_skill_files(skills)
        chosen = open_source(scenario, files)[0]
        curriculum = curriculum_of(staged(chosen), files, complete=True)
        self._reported, self._practice = (
            Suite(chosen, fold, files),
            Suite(chosen, fold, files, development=True),
        )
        self._axes: set[str] = set()
        self._axis = self._usable(axis or AXIS_OF_SPLIT[split])
        self._shaped, self._by_hand = reward == "shaped", actions == "hand"
        self._cameras = chosen.camera
        self._worlds = self.enter_context(open_worlds(curriculum, count, renderer))
        self._attempts: dict[int, Attempt] = {}
        self._progress: dict[int, tuple[Progress, float]] = {}

    def spaces(self) -> tuple[spaces.Dict, spaces.Box]:
        """Of one world's observations and actions."""
        world, size = self._worlds[0], (self._cameras.height, self._cameras.width)
        low, high = world.embodiment.limits_rad.astype(np.float32)
        found: dict[str, spaces.Space[Any]] = {
            "joints": spaces.Box(low - 0.5, high + 0.5),  # noise and contact can carry them past
            "instruction": Sentences(*world.curriculum.sentence_bounds()),
        }
        for camera in self._cameras.names:
            found[_key("image", camera)] = spaces.Box(0, 255, (*size, 3), np.uint8)
            if self._cameras.depth:
                found[_key("depth", camera)] = spaces.Box(0, 100, size, np.float32)
        if self._by_hand:
            reach = np.array([MAX_REACH_M / 2] * 3 + [1] * 4, np.float32)
            grip = slice(len(world.embodiment.arm), None)
            low, high = np.append(-reach, low[grip]), np.append(reach, high[grip])
            found["hand_pose"] = spaces.Box(low - 0.5, high + 0.5)
        return spaces.Dict(found), spaces.Box(low, high)

    def reset(self, slot: int, rng: np.random.Generator, options: Seen) -> Seen:
        """Begin an episode in one world, and give its `info`."""
        attempt = self._attempts[slot] = Attempt(self._worlds[slot], self._problem(rng, options))
        if self._shaped:
            progress = Progress(attempt)
            self._progress[slot] = progress, progress()
        return {"cameras": {name: vars(own) for name, own in attempt.world.cameras.items()}}

    def step(self, slot: int, action: np.ndarray) -> tuple[float, bool, Seen]:
        """The reward, whether the episode has ended, and its `info`."""
        attempt = self._attempts[slot]
        if np.ndim(action) > 1:
            raise NicoError(f"a step takes one action, not an array of shape {np.shape(action)}.")
        attempt.take(action)
        attempt.step()
        info: Seen = {"success": False}
        if trial := attempt.trial:
            info = {
                "success": trial.verdict.success,
                "reason": trial.verdict.reason or "",
                "cause": str(trial.cause or ""),
                "steps_done": trial.verdict.steps_done,
                "seen": str(trial.sighting),
            }
        reward = float(info["success"])
        if self._shaped:
            progress, before = self._progress[slot]
            self._progress[slot] = progress, (now := progress())
            reward += now - before
        return reward, bool(attempt.trial), info

    def observe(self) -> list[Seen]:
        return list(map(self._as_dict, observations(list(self._attempts.values()))))

    def _as_dict(self, seen: Observation) -> Seen:
        found: Seen = {"joints": seen.joints_rad.astype("f4"), "instruction": seen.instruction}
        found |= {_key("image", camera): own for camera, own in seen.images.items()}
        found |= {_key("depth", camera): own for camera, own in seen.depths_m.items()}
        return found | ({"hand_pose": seen.hand_pose.astype("f4")} if self._by_hand else {})

    def _problem(self, rng: np.random.Generator, options: Seen) -> Problem:
        for key in options:
            _require_among("option", key, OPTIONS)
        given = {key for key, value in options.items() if value is not None}
        if "task" in given and not given <= {"task", "objects"}:
            raise NicoError("the option `task` goes with `objects` alone.")
        if ("objects" in given and "task" not in given) or (
            "seed" in given and "trial" not in given
        ):
            raise NicoError("the option `objects` needs a `task`, and `seed` a `trial`.")
        if "task" in given:
            objects = options.get("objects")
            objects = objects.split(",") if isinstance(objects, str) else objects
            return pose_sentence(self._practice.world, str(options["task"]), objects, rng)
        axis = self._usable(options.get("axis") or self._axis)
        if "trial" not in given:
            number, seed = rng.integers([MAX_TRIALS, 2**32]).tolist()
            return self._practice.problem(axis, number, seed)
        number, seed = options["trial"], options.get("seed") or 0
        if not all(isinstance(own, Integral) and int(own) >= 0 for own in (number, seed)):
            raise NicoError(
                f"a trial and its seed are whole numbers from 0, not {number!r}, {seed!r}."
            )
        return self._reported.problem(axis, number, seed)

    def _usable(self, axis: str) -> str:
        if axis not in self._axes and (why := self._practice.obstacle(axis)):
            raise NicoError(f"the axis {axis} can't be tried: {why}.")
        self._axes.add(axis)
        return axis


def _key(kind: str, camera: str) -> str:
    return kind if camera == "eye" else f"{kind}_{camera}"


def _require_among(noun: str, given: str, known: Mapping[str, str] | tuple[str, ...]) -> None:
    if given not in known:
        raise NicoError(f"there is no {noun} {given!r}; choose from {choices(known)}.")
