"""A policy behind a vla-eval model server."""

import asyncio
from typing import Any

from vla_eval.connection import Connection

from dataset.plumbing.errors import NicoError
from dataset.plumbing.urls import text_without_credentials, without_credentials
from simulator.tabletop.observation import Observation

PATIENCE_S = 24 * 3600  # the scorer has a time limit of its own


class Served:
    """One connection, on which each instruction is an episode."""

    def __init__(self, url: str) -> None:
        self._name, self._run = without_credentials(url), asyncio.Runner().run
        self._connection, self._begun = Connection(url, PATIENCE_S, max_retries=1), False
        try:
            self._run(asyncio.wait_for(self._connection.connect(benchmark="nico-tabletop"), 30))
        except (OSError, RuntimeError, ValueError) as error:
            cause = text_without_credentials(str(error.__cause__ or error) or "no answer")
            raise NicoError(f"no vla-eval server answers at {self._name} ({cause}).") from None

    def __call__(self, seen: Observation) -> Any:
        # The library would connect again, to a server that has forgotten the episode.
        if not self._connection.is_connected:
            raise NicoError(f"{self._name} has closed the connection.")
        answer = self._run(self._ask(seen))
        if "actions" not in answer:
            raise NicoError(f"{self._name} answered with no `actions`, only {list(answer)}.")
        return answer["actions"]

    async def _ask(self, seen: Observation) -> Any:
        if seen.frame == 0:
            if self._begun:
                await self._connection.end_episode({})
            await self._connection.start_episode({"task": {"name": seen.instruction}})
            self._begun = True
        observation = {
            "images": seen.images,
            "states": seen.joints_rad.astype("f4"),
            "task_description": seen.instruction,
            "hand_pose": seen.hand_pose.astype("f4"),
            "depths": seen.depths_m,
            "cameras": {name: vars(own) for name, own in seen.cameras.items()},
        }
        return await self._connection.act(observation)
