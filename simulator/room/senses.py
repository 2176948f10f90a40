"""The robot in its room: a situation goes in, and twelve named readings come out."""

from typing import Self

import numpy as np

from simulator.rendering.studio import Studio
from simulator.room.body import Body
from simulator.room.furnishings import FRAME_GAP_S, eye_shot, room_parts
from simulator.room.situation import Arrangement, Situation
from simulator.room.vision import see


class Room:
    """Set `situation`, then `read`. The same seed and calls give the same readings."""

    def __init__(self, seed: int = 0) -> None:
        self.situation = Situation()
        self._rng = np.random.default_rng(seed)
        self._studio = Studio(room_parts())
        self._body = Body()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._studio.close()

    def read(self) -> dict[str, float]:
        """The paper's twelve features, in its order. A name's part before a dot is its sense."""
        arrangement = Arrangement.draw(self.situation, self._rng)
        felt = list(self._body.read(self.situation, arrangement, self._rng).items())
        shot = eye_shot(self.situation, arrangement, self._rng)
        seen = see(self._studio.render(shot).rgb, FRAME_GAP_S, self._rng)
        return dict(felt[:5]) | seen | dict(felt[5:])

    def look(self) -> np.ndarray:
        """A picture (H, W, 3) of the situation from the eye. It doesn't affect later readings."""
        rng = np.random.default_rng(0)
        shot = eye_shot(self.situation, Arrangement.draw(self.situation, rng), rng)
        return self._studio.render(shot).rgb[0]
