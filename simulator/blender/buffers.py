"""The raster engine's GPU memory: geometry to draw, and targets to draw into."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gpu
import numpy as np


class Target:
    """A colour texture to draw into, of `scale`² samples a pixel."""

    def __init__(
        self, width: int, height: int, *, scale: int, kind: str, depth: bool = True
    ) -> None:
        self._scale, self._size = scale, (width * scale, height * scale)
        self._channel = "UBYTE" if kind == "RGBA8" else "FLOAT"
        self.texture = gpu.types.GPUTexture(self._size, format=kind)
        self._depth = (
            gpu.types.GPUTexture(self._size, format="DEPTH_COMPONENT32F") if depth else None
        )
        self._view = gpu.types.GPUFrameBuffer(color_slots=self.texture, depth_slot=self._depth)
        self._buffer = gpu.types.Buffer(self._channel, self._size[0] * self._size[1] * 4)
        self.array = np.asarray(self._buffer).reshape(self._size[1], self._size[0], 4)

    @contextmanager
    def drawing(self, rectangle: list[int]) -> Iterator[None]:
        """Confine drawing to a rectangle of pixels."""
        with self._view.bind():
            gpu.state.scissor_test_set(True)
            gpu.state.scissor_set(*(self._scale * edge for edge in rectangle))
            yield

    def read(self) -> None:
        """Copy the samples to `array` (H, W, 4)."""
        self._view.read_color(0, 0, *self._size, 4, 0, self._channel, data=self._buffer)


def triangle_corners(mesh: Any, body: int, first_material: int) -> np.ndarray:
    """Rows (3F, 8) of position, body number, normal and material number."""

    def fetch(items: Any, attribute: str, width: int, dtype: type) -> np.ndarray:
        values: np.ndarray = np.empty(len(items) * width, dtype)
        items.foreach_get(attribute, values)
        return values.reshape(-1, width)

    triangles = mesh.loop_triangles
    vertices = fetch(triangles, "vertices", 3, np.int32).ravel()
    materials = fetch(triangles, "material_index", 1, np.int32).repeat(3) + first_material
    positions = fetch(mesh.vertices, "co", 3, np.float32)[vertices]
    normals = fetch(triangles, "split_normals", 9, np.float32).reshape(-1, 3)
    return np.column_stack([positions, np.full(len(vertices), body), normals, materials])


class Geometry:
    """`triangle_corners` in one vertex buffer, from which any set of bodies can be drawn."""

    def __init__(self, corners: np.ndarray) -> None:
        # Sorted by body first, since a driver may shade every vertex between two that it needs.
        order = [3, 0, 1, 2, 4, 5, 6, 7]
        unique, indices = np.unique(
            corners[:, order].astype(np.float32), axis=0, return_inverse=True
        )
        vertices = unique[:, np.argsort(order)]
        self._triangles, self._bodies = indices.reshape(-1, 3).astype(np.int32), corners[::3, 3]
        attributes = {
            "position": vertices[:, :4],
            "normal": vertices[:, 4:7],
            "material": vertices[:, 7:],
        }
        layout = gpu.types.GPUVertFormat()
        for name, values in attributes.items():
            layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
        self._buffer = gpu.types.GPUVertBuf(layout, len(vertices))
        for name, values in attributes.items():
            self._buffer.attr_fill(name, np.ascontiguousarray(values))

    def batch(self, bodies: tuple[int, ...]) -> Any:
        """Something to draw, or None for no bodies."""
        if not bodies:
            return None
        chosen = self._triangles[np.isin(self._bodies, bodies)]
        indices = gpu.types.GPUIndexBuf(type="TRIS", seq=chosen)
        return gpu.types.GPUBatch(type="TRIS", buf=self._buffer, elem=indices)
