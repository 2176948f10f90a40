"""Lossless images in table cells: PNG for colour and, before format version 3, TIFF for depth."""

import io
import struct

import deflate
import numpy as np
from isal import isal_zlib
from PIL import Image

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def encode_frames(frames: np.ndarray) -> list[bytes]:
    """Frames (T, H, W, 3) uint8 as files."""
    # Pillow would take as long as rendering. Rendered rows compress well with no filter at all.
    count, height, width, _ = frames.shape
    rows = np.zeros((count, height, 1 + 3 * width), np.uint8)
    pixels = rows[:, :, 1:].reshape(frames.shape)
    for channel in range(3):  # much faster than one copy, when the source has an alpha channel
        pixels[..., channel] = frames[..., channel]
    # ISA-L compresses faster than libdeflate, but now and then gives one frame other bytes.
    head, tail = _png_head(height, width), _chunk(b"IEND", b"")
    return [head + _chunk(b"IDAT", deflate.zlib_compress(frame.data, 1)) + tail for frame in rows]


def decode_frame(data: bytes, shape: tuple[int, ...]) -> np.ndarray:
    """One file as an array, (H, W, 3) uint8 or (H, W) float32. It must have the declared shape."""
    height, width, channels = shape
    head = _png_head(height, width)
    body = data[len(head) + 8 : -16]
    if channels == 3 and data == head + _chunk(b"IDAT", body) + _chunk(b"IEND", b""):
        size = height * (1 + 3 * width)
        rows = np.frombuffer(isal_zlib.decompressobj().decompress(body, size), np.uint8)
        if len(rows) == size and not rows[:: 1 + 3 * width].any():  # unfiltered, as written above
            return rows.reshape(height, -1)[:, 1:].reshape(shape).copy()
    with Image.open(io.BytesIO(data), formats=["PNG", "TIFF"]) as image:
        if (image.size, image.mode) != ((width, height), "RGB" if channels == 3 else "F"):
            raise ValueError(f"a frame is {image.mode} {image.size}, not as declared")
        return np.array(image)


def _png_head(height: int, width: int) -> bytes:
    return PNG_SIGNATURE + _chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0))


def _chunk(kind: bytes, body: bytes | bytearray) -> bytes:
    return (
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", isal_zlib.crc32(kind + body))
    )
