"""What a policy may answer, and the motors' targets that follow from it."""

import reprlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from dataset.plumbing.errors import NicoError
from nico_assets.hand import Hand

MAX_TARGET_RAD = 4 * np.pi  # a noisy policy may overshoot a limit, but not by whole turns
MAX_REACH_M = 2


@dataclass(frozen=True)
class Done:
    """A policy's answer when it has finished, or with a reason when it won't act."""

    refused: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.refused, str | None):
            raise TypeError(f"a refusal is a text, not {self.refused!r}")


def chunk_of(answer: Any, motors: int, hand: Hand) -> np.ndarray:
    """An action or several as rows (T, motors) or (T, pose), in an array that no policy holds."""
    try:
        chunk = np.array(answer, float, ndmin=2)
    except (TypeError, ValueError, RuntimeError):
        chunk = np.empty(0)
    widths = motors, len(hand.names)
    if chunk.ndim != 2 or not len(chunk) or chunk.shape[1] not in widths:
        raise _nonsense(answer, widths)
    if not np.isfinite(chunk).all():
        raise _nonsense(answer, widths)
    if chunk.shape[1] == motors and np.abs(chunk).max() > MAX_TARGET_RAD:
        raise NicoError(
            f"an action is in radians, and {_worst(chunk)} look like degrees; convert them with "
            "numpy.radians."
        )
    if chunk.shape[1] != motors:
        lengths = np.linalg.norm(chunk[:, 3:7], axis=1)
        if np.abs(chunk).max() > MAX_REACH_M or np.abs(lengths - 1).max() > 0.5:
            raise NicoError(
                f"an action is {motors} joint angles, or a pose of the hand in metres with a unit "
                f"quaternion ({', '.join(hand.names)}). {_worst(chunk)} is neither."
            )
    return chunk


def _nonsense(answer: Any, widths: tuple[int, int]) -> NicoError:
    shape = f" of shape {tuple(answer.shape)}" if hasattr(answer, "shape") else ""
    return NicoError(
        f"an action is {widths[0]} finite joint angles in radians, or {widths[1]} numbers for the "
        f"hand's pose, that numpy can read; not {reprlib.repr(answer)}{shape}."
    )


def _worst(chunk: np.ndarray) -> list[float]:
    return chunk[np.abs(chunk).max(1).argmax()].round(2).tolist()
