"""The tabletop as a Gymnasium environment. Importing this module registers `NicoTabletop-v0`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from dataset.plumbing.errors import NicoError
from dataset.skills.library import SkillFiles, read_skill_files
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Side
from dataset.tasks.motion import FPS
from dataset.tasks.scenario_file import ScenarioSource, load_scenario
from simulator.rendering.studio import RendererName, Studio
from simulator.tabletop.filming import Filming
from simulator.tabletop.sentence_space import Sentences
from simulator.tabletop.trials import Attempt, pose_problem
from simulator.tabletop.world import World

Seen = dict[str, Any]
OPEN_PLANS = 5000  # enough for every skill and number of steps to come in its share


class TabletopEnv(gymnasium.Env[Seen, np.ndarray]):
    """An episode is one sentence. Its last step's reward is 1 if the judge saw it carried out.

    Observations hold `image` (H, W, 3), `joints` and `instruction`. An action is a target in
    radians for each motor. `split` chooses what `fold` trains on, or what it holds out.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": FPS}  # noqa: RUF012

    def __init__(
        self,
        scenario: ScenarioSource = "colours-6",
        fold: int = 0,
        split: Side = "train",
        renderer: RendererName = "raster",
        render_mode: str | None = None,
        skills: SkillFiles = (),
    ) -> None:
        if split not in ("train", "test"):
            raise NicoError(f"there is no split {split!r}; choose from train, test.")
        files = read_skill_files(skills)
        curriculum = curriculum_of(load_scenario(scenario, files), files, complete=True)
        self._plans = curriculum.trial_plans(fold, split, OPEN_PLANS)
        self._studio = Studio(Filming(curriculum).parts(), renderer)
        self._world = World(curriculum, self._studio.render)
        self.render_mode = render_mode
        camera = curriculum.scenario.camera
        low, high = self._world.embodiment.limits_rad.astype(np.float32)
        self.action_space = spaces.Box(low, high)
        self.observation_space = spaces.Dict(
            image=spaces.Box(0, 255, (camera.height, camera.width, 3), np.uint8),
            joints=spaces.Box(low - 0.5, high + 0.5),  # noise and contact can carry them past
            instruction=Sentences(*curriculum.sentence_bounds()),
        )

    def reset(self, *, seed: int | None = None, options: Seen | None = None) -> tuple[Seen, Seen]:
        super().reset(seed=seed)
        plan = self._plans[self.np_random.integers(len(self._plans))]
        self._attempt = Attempt(self._world, pose_problem(self._world, plan, self.np_random))
        return self._observe(), {}

    def step(self, action: np.ndarray) -> tuple[Seen, float, bool, bool, Seen]:
        self._attempt.step(action)
        info: Seen = {"success": False}
        if ended := self._attempt.ended:
            verdict = self._attempt.trial().verdict
            info = {"success": verdict.success, "reason": verdict.reason or ""}
        return self._observe(), float(info["success"]), ended, False, info

    def render(self) -> Any:
        return self._image.copy() if self.render_mode else None

    def close(self) -> None:
        self._studio.close()

    def _observe(self) -> Seen:
        seen = self._attempt.observe()
        self._image = seen.image.copy()
        joints = seen.joints_rad.astype(np.float32)
        return {"image": seen.image, "joints": joints, "instruction": seen.instruction}


gymnasium.register("NicoTabletop-v0", entry_point="simulator.environment:TabletopEnv")
