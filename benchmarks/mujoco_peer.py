"""MuJoCo's renderer, tuned: prints its seconds a frame for the pickled scene on standard input.

It gets 4× multisampling, our size of shadow map, no reflections or sky, and only the bodies that
our renderer draws.
"""

import pickle
import sys
import time
from collections.abc import Sequence
from statistics import median
from typing import Any

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from simulator.rendering.scene import Part, Shot

ARM = ("left_upper_arm", "left_forearm", "left_wrist", "left_palm")
DRAWN = (*ARM, "left_index", "left_ring", "left_thumb", "object", "table")


def build(parts: Sequence[Part], shot: Shot) -> tuple[Any, list[str]]:
    spec, camera = mujoco.MjSpec(), shot.camera
    spec.visual.quality.shadowsize, spec.visual.quality.offsamples = 384, 4
    spec.visual.global_.offwidth, spec.visual.global_.offheight = camera.width, camera.height
    spec.visual.headlight.active = 0
    spec.stat.extent, spec.stat.center = 0.35, shot.shadow_box_m.mean(0)
    names = [name for name in shot.poses if name.startswith(DRAWN)]
    bodies = {name: spec.worldbody.add_body(name=name, mocap=True) for name in names}
    for number, part in enumerate(parts):
        if part.body in bodies:
            vertices, faces = part.vertices_m.ravel(), part.faces.ravel()
            spec.add_mesh(name=str(number), uservert=vertices, userface=faces)
            bodies[part.body].add_geom(
                type=mujoco.mjtGeom.mjGEOM_MESH, meshname=str(number), rgba=[*part.srgb, 1]
            )
    spec.worldbody.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        pos=shot.shadow_box_m.mean(0) + np.array(shot.light.towards_sun) / 2,
        dir=-np.array(shot.light.towards_sun),
        ambient=[shot.light.sky] * 3,
        specular=[0] * 3,
    )
    pose = camera.world_from_camera
    half_height = np.tan(camera.field_of_view_rad / 2) * camera.height / camera.width
    spec.worldbody.add_camera(
        pos=pose[:3, 3],
        xyaxes=[*-pose[:3, 1], *pose[:3, 2]],
        fovy=np.degrees(2 * np.arctan(half_height)),
    )
    return spec.compile(), names


def seconds_for(parts: Sequence[Part], shot: Shot) -> float:
    model, names = build(parts, shot)
    poses = np.array([[shot.pose(name, frame) for name in names] for frame in range(shot.length)])
    turns = Rotation.from_matrix(poses[..., :3, :3].reshape(-1, 3, 3)).as_quat(scalar_first=True)
    data, rounds = mujoco.MjData(model), []
    with mujoco.Renderer(model, shot.camera.height, shot.camera.width) as renderer:
        for flag in ("mjRND_REFLECTION", "mjRND_SKYBOX", "mjRND_HAZE"):
            renderer.scene.flags[getattr(mujoco.mjtRndFlag, flag)] = False
        for _ in range(3):
            began = time.perf_counter()
            for pose, turn in zip(poses, turns.reshape(shot.length, -1, 4), strict=True):
                data.mocap_pos[:], data.mocap_quat[:] = pose[:, :3, 3], turn
                mujoco.mj_kinematics(model, data)
                mujoco.mj_camlight(model, data)
                renderer.update_scene(data, camera=0)
                image = renderer.render()
            rounds.append(time.perf_counter() - began)
    if image.std() < 5:
        raise RuntimeError("MuJoCo drew an empty picture")
    return median(rounds)


if __name__ == "__main__":
    scene, shots = pickle.load(sys.stdin.buffer)
    print(sum(seconds_for(scene, shot) for shot in shots) / sum(shot.length for shot in shots))
