"""The path-traced renderer."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from PIL import Image

from simulator.blender.stage import Stage
from simulator.rendering.scene import Footage, Glance, Shot

# Prefiltering takes a third of a stock frame's time. Four more samples do more for the picture.
TUNED = {"samples": 20, "denoising_prefilter": "NONE", "use_light_tree": False}


class PathTracer:
    """Renders the stage with Cycles, one call a frame."""

    driver = "Cycles on the CPU"

    def __init__(self, stage: Stage, scratch: Path) -> None:
        self.stage, self._scratch = stage, scratch
        self._label_material = _label_material()
        self._views: dict[Hashable, Shot] = {}
        stage.scene.render.threads_mode, stage.scene.render.threads = "FIXED", 1  # a studio a core
        stage.scene.render.use_persistent_data = True
        for key, value in TUNED.items():
            setattr(stage.scene.cycles, key, value)

    def render(self, shot: Shot) -> Footage:
        self.stage.set_up(shot)
        rgb = self._frames(shot, self._colour)
        if shot.labels is None:
            return Footage(rgb)
        scene, layer = self.stage.scene, self.stage.scene.view_layers[0]
        # One ray through the centre of each pixel, so that nothing is blended across an edge.
        exact = {"samples": 1, "use_denoising": False, "filter_width": 0.01}
        usual = {key: getattr(scene.cycles, key) for key in exact}
        for key, value in exact.items():
            setattr(scene.cycles, key, value)
        layer.material_override = self._label_material
        self.stage.sky.default_value = (0, 0, 0, 1)
        labelled = self._frames(shot, self._labels)
        layer.material_override = None
        for key, value in usual.items():
            setattr(scene.cycles, key, value)
        return Footage.with_labels(rgb, labelled)

    def glance(self, glances: Sequence[Glance]) -> list[Footage]:
        footage = []
        for view, poses, opening in glances:
            shot = self._views[view] = opening or self._views[view]
            moved = dict(zip(shot.moving, poses[:, None], strict=True))
            footage.append(self.render(replace(shot, poses={**shot.poses, **moved})))
        return footage

    def _frames(self, shot: Shot, read: Any) -> np.ndarray:
        frames = []
        for frame in range(shot.length):
            self.stage.pose(shot, frame)
            frames.append(read())
        return np.stack(frames)

    def _colour(self) -> np.ndarray:
        with Image.open(self._render_to("BMP", "frame.bmp")) as image:
            return np.asarray(image.convert("RGB"))

    def _labels(self) -> np.ndarray:
        image = bpy.data.images.load(str(self._render_to("OPEN_EXR", "frame.exr")))
        pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        bpy.data.images.remove(image)
        return pixels[::-1]

    def _render_to(self, file_format: str, name: str) -> Path:
        render = self.stage.scene.render
        render.image_settings.file_format = file_format
        if file_format == "OPEN_EXR":
            render.image_settings.color_depth = "32"
        render.filepath = str(self._scratch / name)
        bpy.ops.render.render(write_still=True)
        return self._scratch / name


def _label_material() -> Any:
    """A material that glows with its depth in red and its object's label in green."""
    material = bpy.data.materials.new("Labels")
    material.cycles.emission_sampling = "NONE"
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    colour, glow = nodes.new("ShaderNodeCombineXYZ"), nodes.new("ShaderNodeEmission")
    link(nodes.new("ShaderNodeCameraData").outputs["View Z Depth"], colour.inputs["X"])
    link(nodes.new("ShaderNodeObjectInfo").outputs["Object Index"], colour.inputs["Y"])
    link(colour.outputs[0], glow.inputs["Color"])
    link(glow.outputs[0], nodes["Material Output"].inputs["Surface"])
    return material
