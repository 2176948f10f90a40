"""The Blender scene: meshes, materials, lights and camera, which both renderers draw."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from simulator.rendering.scene import Colour, Part, Shot

# Blender's cameras look along -z with y up.
CAMERA_FROM_BLENDER = np.array([[0, 0, -1, 0], [-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])
CREASE_RAD = 1.0  # edges sharper than this are not smoothed


def linear_rgba(srgb: Colour) -> tuple[float, ...]:
    """A display colour as the reflectance that Blender stores."""
    return (*(c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in srgb), 1.0)


class Stage:
    """Blender's current scene, holding one object for each body."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.scene = bpy.context.scene
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials])
        self._parts: dict[str, list[Part]] = {}
        self._looks: dict[str, tuple[bool, int, tuple[float, ...]]] = {}
        for part in parts:
            self._parts.setdefault(part.body, []).append(part)
        self.bodies = {name: self._add(name, _mesh(name, own)) for name, own in self._parts.items()}
        self.camera = self.scene.camera = self._add("Eye", bpy.data.cameras.new("Eye"))
        self.camera.data.sensor_fit = "HORIZONTAL"
        self.camera.data.clip_start, self.camera.data.clip_end = 0.02, 30
        self.sun = self._add("Sun", bpy.data.lights.new("Sun", "SUN"))
        self.sun.data.angle = 0.02
        self.sky = self.scene.world.node_tree.nodes["Background"].inputs["Color"]
        self.scene.render.engine = "CYCLES"
        self.scene.render.dither_intensity = 0
        self.scene.render.resolution_percentage = 100
        self.scene.view_settings.view_transform = "Standard"  # the default one shifts colours
        self.scene.cycles.samples = 16

    def set_up(self, shot: Shot) -> None:
        """Give the camera, lights, materials and visibility the shot's values."""
        camera, light = shot.camera, shot.light
        self.scene.render.resolution_x, self.scene.render.resolution_y = camera.width, camera.height
        self.camera.matrix_basis = Matrix(camera.world_from_camera @ CAMERA_FROM_BLENDER)
        self.camera.data.angle_x = camera.field_of_view_rad
        self.sun.rotation_euler = Vector(light.towards_sun).to_track_quat("Z", "Y").to_euler()
        self.sun.data.energy = np.pi * light.sun
        self.sky.default_value = (light.sky, light.sky, light.sky, 1)
        labels = list(shot.labels or ())
        for name, body in self.bodies.items():
            label = labels.index(name) + 1 if name in labels else 0
            look = name not in shot.poses, label, tuple(shot.tints.get(name, ()))
            # Writing a property makes Blender re-evaluate the object, even if nothing changes.
            if look != self._looks.get(name):
                body.hide_render, body.pass_index, tint = self._looks[name] = look
                for material, part in zip(body.data.materials, self._parts[name], strict=True):
                    _paint(material, tint or part.srgb)

    def pose(self, shot: Shot, frame: int) -> None:
        """Move the bodies to one frame of a shot."""
        for name in shot.poses.keys() & self.bodies.keys():
            if frame == 0 or shot.poses[name].ndim == 3:
                self.bodies[name].matrix_basis = Matrix(shot.pose(name, frame))

    def animation_file(self, shot: Shot, fps: int) -> bytes:
        """The shot as a .blend file, with a keyframe on every frame."""
        self.set_up(shot)
        self.scene.render.fps = fps
        self.scene.frame_start, self.scene.frame_end = 1, shot.length
        for body in self.bodies.values():
            body.hide_viewport = body.hide_render
            body.rotation_mode = "QUATERNION"
        for frame in range(shot.length):
            self.pose(shot, frame)
            for name in shot.poses.keys() & self.bodies.keys():
                if shot.poses[name].ndim == 3:
                    for channel in ("location", "rotation_quaternion"):
                        self.bodies[name].keyframe_insert(channel, frame=frame + 1)
        self.scene.frame_set(1)
        for screen in bpy.data.screens:  # a file browser starts in its owner's home folder
            for area in screen.areas:
                for space in area.spaces:
                    if space.type == "FILE_BROWSER" and space.params:
                        # Twice, since Blender saves what is left of the old text after the new.
                        for text in (b"/" * 1000, b"//"):
                            space.params.directory = text
        path = Path(bpy.app.tempdir, "episode.blend")
        bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True)
        return path.read_bytes()

    def _add(self, name: str, data: Any) -> Any:
        added = bpy.data.objects.new(name, data)
        self.scene.collection.objects.link(added)
        return added


def _mesh(name: str, parts: Sequence[Part]) -> Any:
    starts = np.cumsum([0, *(len(part.vertices_m) for part in parts)])
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(
        np.concatenate([part.vertices_m for part in parts]).tolist(),
        [],
        np.concatenate([part.faces + starts[i] for i, part in enumerate(parts)]).tolist(),
    )
    for _ in parts:
        material = bpy.data.materials.new(name)
        material.node_tree.nodes["Principled BSDF"].inputs["Specular IOR Level"].default_value = 0
        mesh.materials.append(material)
    slots = np.repeat(np.arange(len(parts), dtype=np.int32), [len(part.faces) for part in parts])
    mesh.polygons.foreach_set("material_index", slots)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=CREASE_RAD)
    return mesh


def _paint(material: Any, srgb: Colour) -> None:
    surface = material.node_tree.nodes["Principled BSDF"]
    material.diffuse_color = surface.inputs["Base Color"].default_value = linear_rgba(srgb)
