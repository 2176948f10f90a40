"""The tabletop as a Gymnasium environment. Importing this module registers `NicoTabletop-v0`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array

from dataset.sources import Source
from dataset.tasks.motion import FPS
from simulator.benchmark.playground import Playground, Seen

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": FPS}


class TabletopEnv(gymnasium.Env[Seen, np.ndarray]):
    """An episode is one trial. Its last step's reward is 1 if the judge saw it carried out.

    The arguments are those of `Playground`.
    """

    metadata = METADATA

    def __init__(
        self,
        scenario: Source = "colours-6",
        *more: Any,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._ground, self.render_mode = Playground(1, scenario, *more, **options), render_mode
        self.observation_space, self.action_space = self._ground.spaces()

    def reset(self, *, seed: int | None = None, options: Seen | None = None) -> tuple[Seen, Seen]:
        super().reset(seed=seed)
        info = self._ground.reset(0, self.np_random, options or {})
        return self._ground.observe()[0], info

    def step(self, action: np.ndarray) -> tuple[Seen, float, bool, bool, Seen]:
        reward, ended, info = self._ground.step(0, action)
        return self._ground.observe()[0], reward, ended, False, info

    def render(self) -> Any:
        return self._ground.observe()[0]["image"] if self.render_mode else None

    def close(self) -> None:
        self._ground.close()


class TabletopVectorEnv(VectorEnv[Seen, np.ndarray, np.ndarray]):
    """Worlds side by side in one process, whose frames one call renders."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int = 1, render_mode: str | None = None, **options: Any) -> None:
        self.num_envs, self.render_mode = num_envs, render_mode
        self._ground = Playground(num_envs, **options)
        self.single_observation_space, self.single_action_space = self._ground.spaces()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._rngs = [np_random()[0] for _ in range(num_envs)]
        self._ended = np.zeros(num_envs, bool)

    def reset(self, *, seed: Any = None, options: Seen | None = None) -> tuple[Seen, Seen]:
        """Seeds are dealt as by Gymnasium's own vectors. An option may have a value for each."""
        if seed is not None:
            seeds = seed if np.ndim(seed) else range(seed, seed + self.num_envs)
            self._rngs = [np_random(int(own))[0] for _, own in zip(self._rngs, seeds, strict=True)]
        infos: Seen = {}
        for slot, rng in enumerate(self._rngs):
            own = dict(options or {})
            for key in {"trial", "task"} & own.keys():
                own[key] = np.broadcast_to(own[key], self.num_envs)[slot].item()
            infos = self._add_info(infos, self._ground.reset(slot, rng, own), slot)
        self._ended[:] = False
        return self._observe(), infos

    def step(self, actions: np.ndarray) -> tuple[Seen, np.ndarray, np.ndarray, np.ndarray, Seen]:
        rewards, infos = np.zeros(self.num_envs), Seen()
        for slot, (action, rng) in enumerate(zip(actions, self._rngs, strict=True)):
            if self._ended[slot]:
                self._ended[slot], info = False, self._ground.reset(slot, rng, {})
            else:
                rewards[slot], self._ended[slot], info = self._ground.step(slot, action)
            infos = self._add_info(infos, info, slot)
        return self._observe(), rewards, self._ended.copy(), np.zeros_like(self._ended), infos

    def render(self) -> Any:
        return tuple(self._observe()["image"]) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        self._ground.close()

    def _observe(self) -> Any:
        space = self.single_observation_space
        empty: Any = create_empty_array(space, self.num_envs, np.empty)
        return concatenate(space, self._ground.observe(), empty)


gymnasium.register(
    "NicoTabletop-v0",
    entry_point="simulator.environment:TabletopEnv",
    vector_entry_point="simulator.environment:TabletopVectorEnv",
)
