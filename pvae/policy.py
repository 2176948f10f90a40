"""A run as a policy."""

from typing import Protocol

import numpy as np

from pvae.performing import Moment, Performer, Refusal, Senses
from pvae.run import Run


class Told(Senses, Protocol):
    @property
    def instruction(self) -> str: ...

    @property
    def frame(self) -> int: ...


class ModelPolicy:
    """It has the sentence and what a live robot senses, and nothing else.

    When it is done, or has refused, it holds still. With a `performer`, each sentence follows the
    last at the same table.
    """

    def __init__(self, run: Run, performer: Performer | None = None) -> None:
        self._run, self._performer = run, performer
        self.done = False
        self.refusal: str | None = None

    def __call__(self, seen: Told) -> np.ndarray:
        self._seen = seen
        if seen.frame == 0:
            performer = self._performer or self._run.performer()
            self._moments = performer.perform(seen.instruction, lambda: self._seen)
            # Told to be where it is, a hand would loosen its grip.
            follows = self._performer and hasattr(self, "moment")
            self.moment: Moment = Moment(self.moment.command_rad if follows else seen.joints_rad)
            self.done, self.refusal = False, None
        try:
            self.moment = next(self._moments)
        except StopIteration:
            self.done = True
        except Refusal as refusal:
            self.done, self.refusal = True, str(refusal)
        return self.moment.command_rad
