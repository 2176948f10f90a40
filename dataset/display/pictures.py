"""Frames laid out side by side."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw


def contact_sheet(rows: Sequence[Sequence[np.ndarray]], gap: int = 4) -> Image.Image:
    """Rows of equally sized frames (H, W, 3), on white."""
    height, width = np.add(rows[0][0].shape[:2], gap).tolist()
    size = max(map(len, rows)) * width - gap, len(rows) * height - gap
    sheet = Image.new("RGB", size, "white")
    for y, row in enumerate(rows):
        for x, frame in enumerate(row):
            sheet.paste(Image.fromarray(frame), (x * width, y * height))
    return sheet


def key_frames(length: int, count: int = 6) -> np.ndarray:
    """Frame numbers spread over an episode, from its first to its last."""
    return np.linspace(0, length - 1, count).round().astype(int)


def png_bytes(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


class Mark(NamedTuple):
    """A point to ring in a picture, as shares of its width and height."""

    x: float
    y: float
    role: int | None  # 0 for the object of a step, 1 for the other; None for a bystander


def ringed(frame: np.ndarray, marks: Sequence[Mark]) -> np.ndarray:
    """A frame (H, W, 3) with a bold ring on a step's object, a thin one on the other, and dots."""
    image = Image.fromarray(frame)
    draw = ImageDraw.Draw(image)
    for x, y, role in marks:
        radius, width = {0: (0.1, 3), 1: (0.1, 1), None: (0.008, 2)}[role]
        middle = x * image.width, y * image.height
        draw.circle(middle, radius * image.height + 1, outline="black", width=width + 2)
        draw.circle(middle, radius * image.height, outline="white", width=width)
    return np.asarray(image)
