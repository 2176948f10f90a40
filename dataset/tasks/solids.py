"""Rigid shapes with a mass. One description feeds MuJoCo, Blender and the judge."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

MAX_MESH_FACES = 200_000
Primitive = Literal["cube", "cylinder", "prism", "bowl"]
SIDES = {"cube": 4, "cylinder": 24, "prism": 3, "bowl": 24}
TALL = 1.8  # times as high as wide
# A bowl's section from its foot, over the rim, to its floor, as shares of its radius and height.
BOWL_PROFILE = np.array([[0.78, 0], [1, 1], [0.92, 1], [0.73, 0.14]])
BOWL_PIECES = 12


class Mesh(BaseModel):
    """A user's mesh, z up, kept in the scenario so that corpora and runs stand alone."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    vertices: Annotated[
        tuple[tuple[float, float, float], ...], Field(max_length=3 * MAX_MESH_FACES)
    ]
    faces: tuple[tuple[int, int, int], ...] = Field(min_length=4, max_length=MAX_MESH_FACES)

    @model_validator(mode="after")
    def _check_faces(self) -> Self:
        if not all(0 <= corner < len(self.vertices) for face in self.faces for corner in face):
            raise ValueError("a face names a vertex that the mesh lacks")
        return self


@dataclass(frozen=True, eq=False)
class Solid:
    """A shape of one size, centred on its bounding box."""

    kind: Primitive | Literal["mesh"]
    vertices_m: np.ndarray = field(repr=False)  # (V, 3)
    faces: np.ndarray = field(repr=False)  # (F, 3), anticlockwise from outside
    mass_kg: float

    @cached_property
    def size_m(self) -> np.ndarray:
        """(3,): the sides of its bounding box."""
        return np.ptp(self.vertices_m, axis=0)

    @cached_property
    def bulk_m3(self) -> float:
        """The volume of its convex hull."""
        from scipy.spatial import ConvexHull

        return float(ConvexHull(self.vertices_m).volume)

    @cached_property
    def hull_m(self) -> np.ndarray:
        """(H, 3): vertices that span its convex hull."""
        if self.kind != "mesh":
            return self.vertices_m
        from scipy.spatial import ConvexHull

        return self.vertices_m[ConvexHull(self.vertices_m).vertices]

    @cached_property
    def axis_m(self) -> np.ndarray:
        """(3,): the middle of its upright axis, which in a prism is not that of its box."""
        return self.vertices_m.mean(0) * [1, 1, 0] if self.kind == "prism" else np.zeros(3)

    @cached_property
    def radius_m(self) -> float:
        """How far it reaches from its upright axis."""
        return float(np.linalg.norm((self.hull_m - self.axis_m)[:, :2], axis=1).max())

    @property
    def tall(self) -> bool:
        return bool(self.size_m[2] >= TALL * self.size_m[:2].max())

    @property
    def hollow(self) -> bool:
        return self.kind == "bowl"

    @property
    def round(self) -> bool:
        """Whether it looks the same however it is turned."""
        return self.kind in ("cylinder", "bowl")

    @property
    def seat_m(self) -> float:
        """How high above its foot another object would rest: its top, or a bowl's floor."""
        return float(self.size_m[2] * (BOWL_PROFILE[-1, 1] if self.hollow else 1))

    def convex_pieces(self) -> list[np.ndarray]:
        """Sets of vertices (V, 3) whose hulls it collides as."""
        if not self.hollow:
            return [self.hull_m]
        rings = self.vertices_m.reshape(len(BOWL_PROFILE), -1, 3)
        rings = rings[:, :: rings.shape[1] // BOWL_PIECES]
        walls = [rings[:, [side - 1, side]].reshape(-1, 3) for side in range(BOWL_PIECES)]
        # The walls stop short of the foot, so that one piece alone meets the table.
        for wall in walls:
            wall[:2, 2] += self.seat_m / 2
        return [rings[[0, -1]].reshape(-1, 3), *walls]


def make_solid(
    shape: Primitive | Mesh,
    width_m: float,
    height_m: float | None = None,
    *,
    mass_kg: float | None = None,
    density_kg_m3: float = 700,
) -> Solid:
    """A solid whose longest side is `width_m`, unless it is stretched to a height of its own."""
    if isinstance(shape, Mesh):
        vertices, faces = np.array(shape.vertices), np.array(shape.faces)
    else:
        profile = BOWL_PROFILE if shape == "bowl" else np.array([[1, 0], [1, 1]])
        vertices, faces = _lathe(profile, SIDES[shape])
        vertices[:, 2] *= np.ptp(vertices[:, :2], axis=0).max() * (0.32 if shape == "bowl" else 1)
    vertices = vertices - (vertices.min(0) + vertices.max(0)) / 2
    sides = np.ptp(vertices, axis=0)
    if height_m is None:
        vertices = vertices * width_m / sides.max()
    else:
        vertices = vertices * [*[width_m / sides[:2].max()] * 2, height_m / sides[2]]
    mass_kg = mass_kg or density_kg_m3 * float(abs(np.linalg.det(vertices[faces]).sum()) / 6)
    return Solid("mesh" if isinstance(shape, Mesh) else shape, vertices, faces, mass_kg)


def _lathe(profile: np.ndarray, sides: int) -> tuple[np.ndarray, np.ndarray]:
    """A profile of radii and heights (P, 2) turned about z, with a flat side towards the robot."""
    angles = np.pi + (2 * np.arange(sides) + 1) * np.pi / sides
    vertices = np.array([[r * np.cos(a), r * np.sin(a), z] for r, z in profile for a in angles])
    last = len(vertices) - sides
    faces = []
    for i in range(sides):
        j = (i + 1) % sides
        for low in range(0, last, sides):
            high = low + sides
            faces += [(low + i, low + j, high + j), (low + i, high + j, high + i)]
        if 0 < i < j:
            faces += [(0, j, i), (last, last + i, last + j)]
    return vertices, np.array(faces)
