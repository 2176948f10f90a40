"""The table, the objects' shapes and places, and the draw of one episode's starting state."""

from dataclasses import dataclass

import numpy as np

from dataset.tasks.listed.scenario import Object, Scenario
from simulator.rendering.scene import Colour, Light

TABLE_M = np.array([[0.18, -0.5, 0.45], [0.85, 0.5, 0.48]])  # low and high corners
TABLE_HEIGHT_M = float(TABLE_M[1, 2])
TABLE_SRGB = np.array([0.6, 0.57, 0.53])
# Three objects are staggered, so that the middle one slides left in front of its neighbour.
PLACES_M = {
    2: np.array([[0.355, 0.068], [0.355, -0.068]]),
    3: np.array([[0.39, 0.092], [0.315, 0.002], [0.365, -0.088]]),
}
HOME_RAD = np.array([-0.3, 0.05, 0.72, 1.55, 1.0])
HOME_NOISE_RAD = 0.02


@dataclass(frozen=True)
class Shape:
    """An object's mesh, centred on its bounding box."""

    vertices_m: np.ndarray  # (V, 3)
    faces: np.ndarray  # (F, 3)

    @property
    def half_size_m(self) -> np.ndarray:
        return self.vertices_m.max(0)


@dataclass(frozen=True)
class Start:
    """Everything about an episode that is drawn before the robot moves."""

    objects: tuple[str, ...]  # left to right
    positions_m: np.ndarray  # (K, 2)
    yaws_rad: np.ndarray  # (K,)
    joints_rad: np.ndarray  # (5,)
    light: Light
    table_srgb: Colour
    camera_shift_m: np.ndarray  # (3,) in each camera's own frame
    camera_turn_rad: np.ndarray  # (3,) about its own axes
    noise_seed: int


def make_shape(thing: Object) -> Shape:
    if thing.mesh:
        vertices, faces = np.array(thing.mesh.vertices), np.array(thing.mesh.faces)
    else:
        vertices, faces = _prism({"cube": 4, "cylinder": 24, "prism": 3}[thing.shape])
    vertices = vertices - (vertices.min(0) + vertices.max(0)) / 2
    return Shape(vertices * thing.size_m / np.ptp(vertices, axis=0).max(), faces)


def draw_start(
    scenario: Scenario, objects: tuple[str, ...], rng: np.random.Generator, tested: bool
) -> Start:
    """Draw a starting state. A split by positions puts `tested` objects where no others lie."""
    vary = scenario.variation

    def spread(limit: float, *shape: int) -> np.ndarray:
        return limit * rng.uniform(-1, 1, shape)

    offsets = spread(vary.placement_m, len(objects), 2)
    if tested and scenario.split.kind == "positions":
        directions = spread(1, len(objects), 2)
        reach = vary.placement_m + rng.uniform(0, scenario.split.margin_m, (len(objects), 1))
        offsets = directions / np.abs(directions).max(1, keepdims=True) * reach
    usual = Light()
    return Start(
        objects,
        PLACES_M[len(objects)] + offsets,
        spread(np.radians(vary.rotation_deg), len(objects)),
        HOME_RAD + spread(HOME_NOISE_RAD, 5),
        Light(
            tuple(usual.towards_sun + np.append(spread(0.8 * vary.lighting, 2), 0)),
            float(usual.sun * (1 + spread(0.6 * vary.lighting))),
            float(usual.sky * (1 + spread(0.6 * vary.lighting))),
        ),
        tuple(TABLE_SRGB + spread(0.4 * vary.table_colour, 3)),
        spread(vary.camera_m, 3),
        spread(np.radians(vary.camera_deg), 3),
        int(rng.integers(2**63)),
    )


def _prism(sides: int) -> tuple[np.ndarray, np.ndarray]:
    """An upright prism on a regular polygon with a face towards the robot, as tall as wide."""
    angles = np.pi + (2 * np.arange(sides) + 1) * np.pi / sides
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    height = np.ptp(ring, axis=0).max()
    vertices = np.array([[x, y, z] for z in (0, height) for x, y in ring])
    faces = []
    for i in range(sides):
        j = (i + 1) % sides
        faces += [(i, j, sides + j), (i, sides + j, sides + i)]
        if 0 < i < j:
            faces += [(0, j, i), (sides, sides + i, sides + j)]
    return vertices, np.array(faces)
