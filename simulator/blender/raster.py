"""The fast renderer: a Blender render engine that rasterises with the `gpu` module.

All bodies share one vertex buffer and read their poses from a uniform block, so a frame is three
draw calls: the sun's depth map, the scene at 2×2 samples a pixel, and their average. The samples
persist between frames, and only the rectangle that can have changed is drawn again.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any

import bpy
import gpu
import numpy as np

from simulator.blender.buffers import Geometry, Target, triangle_corners
from simulator.blender.live import LiveView, advance
from simulator.blender.programs import compile_program
from simulator.blender.stage import Stage, linear_rgba
from simulator.blender.visibility import box_corners, plan_drawing
from simulator.rendering.scene import Footage, Glance, Shot

SHADOW_SIZE = 384
GROUND_LIT = 0.75  # the share of its light that the ground keeps beside what stands on it


def run_engine(stage: Stage, work: Callable[["Rasteriser"], None]) -> None:
    """Call `work` inside a render, the only place where Blender without a display has a GPU."""

    class RasterEngine(bpy.types.RenderEngine):
        bl_idname = "NICO_RASTER"
        bl_label = "NICO raster"
        bl_use_gpu_context = True

        def render(self, depsgraph: Any) -> None:
            work(Rasteriser(stage))

    bpy.utils.register_class(RasterEngine)
    stage.scene.render.engine = RasterEngine.bl_idname
    bpy.ops.render.render()


@dataclass(frozen=True, kw_only=True)
class Canvas:
    """What the frames of one shot share."""

    block: Any
    clip_from_world: np.ndarray
    towards_sun: np.ndarray
    sky: tuple[float, ...]
    samples: Target
    pixels: Target
    labels: Target | None


class Rasteriser:
    """Draws the stage's meshes with its materials, lights and camera."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.driver = f"{gpu.platform.renderer_get()}, {gpu.platform.version_get()}"
        self._names = list(stage.bodies)
        self._materials: list[tuple[Any, Any]] = []
        corners = []
        for number, body in enumerate(stage.bodies.values()):
            corners.append(triangle_corners(body.data, number, len(self._materials)))
            self._materials += [(body, material) for material in body.data.materials]
        self._boxes = np.stack(
            [box_corners(np.stack([c[:, :3].min(0), c[:, :3].max(0)])) for c in corners]
        )
        sizes = {"BODIES": len(self._names), "MATERIALS": len(self._materials)}
        self._program = cache(lambda name: compile_program(name, SHADOW_SIZE=SHADOW_SIZE, **sizes))
        self._batch = lru_cache(512)(Geometry(np.concatenate(corners)).batch)
        self._target = cache(lambda view, *size, **options: Target(*size, **options))
        self._views: dict[Hashable, tuple[Canvas, LiveView]] = {}
        self._frame_block = gpu.types.GPUUniformBuf(np.zeros((len(self._names), 16), np.float32))
        self._screen = Geometry(np.pad([[-1, -1], [-1, 3], [3, -1]], ((0, 0), (0, 6)))).batch((0,))
        self._sun_depth = gpu.types.GPUTexture((SHADOW_SIZE,) * 2, format="DEPTH_COMPONENT32F")
        self._sun_view = gpu.types.GPUFrameBuffer(depth_slot=self._sun_depth)

    def render(self, shot: Shot) -> Footage:
        canvas = self._canvas(shot, view=None)
        shown = np.array([i for i, name in enumerate(self._names) if name in shot.poses])
        poses = np.zeros((shot.length, len(self._names), 4, 4), np.float32)
        for i in shown:
            poses[:, i] = shot.poses[self._names[i]]
        poses = poses.round(5)  # or objects at rest would seem to move
        plan = plan_drawing(
            self._boxes[shown],
            poses[:, shown],
            clip_from_world=canvas.clip_from_world,
            towards_sun=canvas.towards_sun,
            shot=shot,
        )
        casters, visible = (self._batch(tuple(shown[b])) for b in (plan.casters, plan.visible))
        rgba = np.empty((shot.length, *canvas.pixels.array.shape), np.uint8)
        labelled = np.empty(rgba.shape, np.float32) if canvas.labels else None
        for frame, rectangle in enumerate(plan.rectangles.tolist()):
            self._draw(canvas, poses[frame], rectangle, casters, visible)
            rgba[frame] = canvas.pixels.array
            if labelled is not None and canvas.labels:
                labelled[frame] = canvas.labels.array
        return _footage(rgba[..., :3], labelled)

    def glance(self, glances: Sequence[Glance]) -> list[Footage]:
        for view, _, shot in glances:
            if shot:
                canvas = self._canvas(shot, view)
                live = LiveView(shot, self._names, canvas.clip_from_world, canvas.towards_sun)
                self._views[view] = canvas, live
        views = [self._views[own.view] for own in glances]
        rectangles = advance([live for _, live in views], [g.poses for g in glances], self._boxes)
        footage = []
        for (canvas, live), rectangle in zip(views, rectangles.tolist(), strict=True):
            casters, visible = (
                self._batch(tuple(np.flatnonzero(own).tolist()))
                for own in (live.casters, live.visible)
            )
            self._draw(canvas, live.poses, rectangle, casters, visible)
            rgb = np.empty((1, *canvas.pixels.array.shape[:2], 3), np.uint8)
            for channel in range(3):  # much faster than one copy
                rgb[..., channel] = canvas.pixels.array[..., channel]
            footage.append(_footage(rgb, canvas.labels.array[None] if canvas.labels else None))
        return footage

    def _canvas(self, shot: Shot, view: Hashable) -> Canvas:
        self.stage.set_up(shot)
        size = shot.camera.width, shot.camera.height
        clip_from_world = _clip_from_world(self.stage.camera, *size)
        world_from_sun = np.array(self.stage.sun.matrix_basis)[:3, :3]
        target = partial(self._target, view, *size)
        return Canvas(
            block=self._shot_block(shot, clip_from_world, world_from_sun),
            clip_from_world=clip_from_world,
            towards_sun=world_from_sun[:, 2],
            sky=(_display(self.stage.sky.default_value[0]),) * 3 + (1,),
            samples=target(scale=2, kind="RGBA8"),
            pixels=target(scale=1, kind="RGBA8", depth=False),
            labels=None if shot.labels is None else target(scale=1, kind="RGBA32F"),
        )

    def _draw(
        self, canvas: Canvas, poses: np.ndarray, rectangle: list[int], casters: Any, visible: Any
    ) -> None:
        """Bring a rectangle of a canvas's arrays up to date with every body's pose (B, 4, 4)."""
        if not rectangle[2] * rectangle[3]:
            return

        def draw(name: str, batch: Any, source: Any = None) -> None:
            program = self._program(name)
            program.bind()
            if name != "resolve":
                program.uniform_block("shot", canvas.block)
                program.uniform_block("frame", self._frame_block)
            if source is not None:
                program.uniform_sampler("source", source)
            if batch is not None:
                batch.draw(program)

        self._frame_block.update(np.ascontiguousarray(poses.swapaxes(1, 2)))  # GLSL has columns
        gpu.state.depth_test_set("LESS")
        gpu.state.depth_mask_set(True)
        gpu.state.face_culling_set("BACK")
        gpu.state.front_facing_set(True)  # both projections are mirrored
        with self._sun_view.bind():
            self._sun_view.clear(depth=1.0)
            gpu.state.viewport_set(1, 1, SHADOW_SIZE - 2, SHADOW_SIZE - 2)
            draw("shadow", casters)
        with canvas.samples.drawing(rectangle):
            self._fill(canvas.sky)
            draw("colour", visible, self._sun_depth)
        with canvas.pixels.drawing(rectangle):
            draw("resolve", self._screen, canvas.samples.texture)
            canvas.pixels.read()
        if canvas.labels:
            with canvas.labels.drawing(rectangle):
                self._fill((0, 0, 0, 0))
                draw("label", visible)
                canvas.labels.read()

    def _fill(self, background: tuple[float, ...]) -> None:
        """Reset colour and depth in the rectangle. On Metal, `clear` would wipe the rest too."""
        program = self._program("fill")
        program.bind()
        program.uniform_float("background", background)
        gpu.state.depth_test_set("ALWAYS")
        self._screen.draw(program)
        gpu.state.depth_test_set("LESS")

    def _shot_block(
        self, shot: Shot, clip_from_world: np.ndarray, world_from_sun: np.ndarray
    ) -> Any:
        """The uniform block `Shot` of blocks.glsl."""
        sun_from_world, texel_m = _sun_from_world(world_from_sun, shot.shadow_box_m)
        sun, sky = self.stage.sun.data.energy / np.pi, self.stage.sky.default_value[0]
        on_ground = GROUND_LIT * (sky + sun * world_from_sun[2, 2])
        rows = [
            *clip_from_world.T,
            *sun_from_world.T,
            (*world_from_sun[:, 2], sun),
            (sky, 1.5 * texel_m, shot.shadow_box_m[1, 2], 0),
            on_ground * np.array(linear_rgba(shot.light.ground_srgb)),
            *((*material.diffuse_color[:3], body.pass_index) for body, material in self._materials),
        ]
        return gpu.types.GPUUniformBuf(np.array(rows, np.float32))


def _footage(rgb: np.ndarray, labelled: np.ndarray | None) -> Footage:
    return Footage(rgb) if labelled is None else Footage.with_labels(rgb, labelled)


def _clip_from_world(camera: Any, width: int, height: int) -> np.ndarray:
    """The camera's projection, upside down so that rows are read from the top."""
    focal = 1 / np.tan(camera.data.angle_x / 2)
    near, far = camera.data.clip_start, camera.data.clip_end
    projection = np.diag([focal, -focal * width / height, (far + near) / (near - far), 0])
    projection[2, 3], projection[3, 2] = 2 * far * near / (near - far), -1
    return projection @ np.linalg.inv(camera.matrix_basis)


def _sun_from_world(world_from_sun: np.ndarray, box_m: np.ndarray) -> tuple[np.ndarray, float]:
    """The sun's parallel projection around a box, and the width of a shadow texel in metres."""
    corners = box_corners(box_m)[:, :3] @ world_from_sun
    low, high = corners.min(0), corners.max(0) + np.array([0, 0, 1])  # casters above the box
    projection = np.eye(4)
    projection[:3] = np.column_stack([world_from_sun.T, -(low + high) / 2])
    projection[:3] *= (np.array([2, -2, -2]) / (high - low))[:, None]
    return projection, (high - low)[:2].max() / SHADOW_SIZE


def _display(linear: float) -> float:
    return 12.92 * linear if linear < 0.0031308 else 1.055 * linear ** (1 / 2.4) - 0.055
