"""Steps a second on one core, with every frame read: `python -m benchmarks.stepping`."""

import os
import time
from collections.abc import Sequence

import gymnasium
import numpy as np

from benchmarks.measuring import header, row
from simulator.scoring import score
from simulator.tabletop.observation import Observation

ENVIRONMENT, WORLDS = "simulator.environment:NicoTabletop-v0", 16


class Sweeping:
    """It swings the arm over the table and back, so that the picture keeps changing."""

    def __init__(self) -> None:
        self.steps, self.began = 0, 0.0
        self._homes_rad: dict[int, np.ndarray] = {}

    def __call__(self, seen: Observation) -> np.ndarray:
        self.steps, self.began = self.steps + bool(seen.image.size), self.began or time.monotonic()
        targets_rad = self._homes_rad.setdefault(seen.slot, seen.joints_rad).copy()
        targets_rad[0] -= 0.5 * np.sin(seen.frame / 30) ** 2
        return targets_rad


class SweepingInBatches(Sweeping):
    def act_batch(self, batch: Sequence[Observation]) -> list[np.ndarray]:
        return list(map(self, batch))


def scored(policy: Sweeping, scenario: str) -> float:
    """From the first step to the end, with the expert's posing and the judging."""
    score(policy, scenario, axes=["plain", "light", "table", "camera"], trials=16)
    return policy.steps / (time.monotonic() - policy.began)


def stepped(scenario: str, worlds: int) -> float:
    """With random actions, and with the resets."""
    env = gymnasium.make_vec(ENVIRONMENT, worlds, scenario=scenario)
    seen, steps = env.reset(seed=0)[0], 5000 // worlds
    env.action_space.seed(0)
    began = time.monotonic()
    for _ in range(steps):
        seen = env.step(0.9 * seen["joints"] + 0.1 * env.action_space.sample())[0]
    seconds = time.monotonic() - began
    env.close()
    return steps * worlds / seconds


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    header("Scenario", "`score`", "with `act_batch`", "Gymnasium", f"with {WORLDS} worlds")
    for name in ("colours-6", "open"):
        rates = scored(Sweeping(), name), scored(SweepingInBatches(), name)
        row(name, *(f"{rate:,.0f}" for rate in (*rates, stepped(name, 1), stepped(name, WORLDS))))
