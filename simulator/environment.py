"""The tabletop as a Gymnasium environment. Importing this module registers `NicoTabletop-v0`."""

from pathlib import Path
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium import spaces

from dataset.plumbing.errors import NicoError
from dataset.tasks.judge import judge
from dataset.tasks.listed.scenario import FPS, HORIZON_FRAMES, Scenario
from dataset.tasks.listed.splits import fold_labels
from dataset.tasks.scenario_file import load_scenario
from simulator.rendering.studio import RendererName, Studio
from simulator.tabletop.filming import scene_parts
from simulator.tabletop.kinematics import LIMITS_RAD
from simulator.tabletop.sentence_space import Sentences
from simulator.tabletop.world import World

Seen = dict[str, Any]


class TabletopEnv(gymnasium.Env[Seen, np.ndarray]):
    """An episode is one sentence and 100 steps. The last step's reward is 1 if the judge agrees.

    Observations hold `image` (H, W, 3), `joints` (5,) and `instruction`. An action is five joint
    targets in radians. `split` chooses the patterns that `fold` trains on, or those it holds out.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": FPS}  # noqa: RUF012

    def __init__(
        self,
        scenario: str | Path | Scenario = "colours-6",
        fold: int = 0,
        split: Literal["train", "test"] = "train",
        renderer: RendererName = "raster",
        render_mode: str | None = None,
    ) -> None:
        if split not in ("train", "test"):
            raise NicoError(f"there is no split {split!r}; choose from train, test.")
        scenario = load_scenario(scenario)
        train, test = fold_labels(scenario, fold)
        self._tested, self._labels = split == "test", test if split == "test" else train
        self._studio = Studio(scene_parts(scenario), renderer)
        self._world = World(scenario, self._studio.render)
        self.render_mode = render_mode
        sentences = {sentence for label in (*train, *test) for sentence in label.descriptions}
        low, high = LIMITS_RAD.astype(np.float32)
        self.action_space = spaces.Box(low, high)
        self.observation_space = spaces.Dict(
            image=spaces.Box(0, 255, (scenario.camera.height, scenario.camera.width, 3), np.uint8),
            joints=spaces.Box(low - 0.5, high + 0.5),  # noise and contact can carry them past
            instruction=Sentences(sentences),
        )

    def reset(self, *, seed: int | None = None, options: Seen | None = None) -> tuple[Seen, Seen]:
        super().reset(seed=seed)
        label = self._labels[self.np_random.integers(len(self._labels))]
        assert label.action
        self._pattern = label.action
        self._instruction = label.descriptions[self.np_random.integers(len(label.descriptions))]
        self._world.reset(self._pattern.objects, self.np_random, self._tested)
        self._poses: list[np.ndarray] = []
        return self._observe(), {}

    def step(self, action: np.ndarray) -> tuple[Seen, float, bool, bool, Seen]:
        self._poses.append(self._world.physics.object_poses)
        self._world.step(action)
        ended = len(self._poses) >= HORIZON_FRAMES
        success = ended and judge(np.array(self._poses)).confirms(self._pattern)
        return self._observe(), float(success), ended, False, {"success": success}

    def render(self) -> Any:
        return self._image.copy() if self.render_mode else None

    def close(self) -> None:
        self._studio.close()

    def _observe(self) -> Seen:
        seen = self._world.observe(self._instruction, len(self._poses))
        self._image = seen.image.copy()
        joints = seen.joints_rad.astype(np.float32)
        return {"image": seen.image, "joints": joints, "instruction": seen.instruction}


gymnasium.register("NicoTabletop-v0", entry_point="simulator.environment:TabletopEnv")
