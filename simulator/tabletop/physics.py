"""The arm and the objects in MuJoCo. Objects move by contact alone."""

from functools import cache, lru_cache
from typing import Any

import mujoco
import numpy as np

from dataset.tasks.listed.scenario import FPS, MAX_STEP_RAD, Scenario
from nico_assets.robot import ARM_JOINTS, SEATED_RAD, posed_urdf
from simulator.tabletop.kinematics import LIMITS_RAD
from simulator.tabletop.start import TABLE_HEIGHT_M, TABLE_M, Shape, Start, make_shape

STEPS_A_FRAME = 8
SERVO_LAG_S = 0.01
HAND_LINKS = ("left_palm", "left_index", "left_ring", "left_thumb")


class Physics:
    """A scenario's table, on which one arrangement of objects is simulated at a time."""

    def __init__(self, scenario: Scenario) -> None:
        self.shapes = {name: make_shape(thing) for name, thing in scenario.objects.items()}
        # Objects that differ in colour alone share a model.
        forms: dict[object, str] = {}
        self.form = {
            name: forms.setdefault((thing.shape, thing.mesh, thing.size_m), name)
            for name, thing in scenario.objects.items()
        }
        self._kinds = {
            name: o.shape if o.mesh is None else "mesh" for name, o in scenario.objects.items()
        }
        self._compiled = lru_cache(32)(self._compile)
        self.model: Any = None
        self.data: Any = None

    def reset(self, start: Start) -> None:
        forms = tuple(self.form[name] for name in start.objects)
        self.model, self.data, self._forbidden = self._compiled(forms)
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos[:5] = self.data.act[:] = start.joints_rad
        self._poses = self.data.qpos[5:].reshape(-1, 7)
        self._poses[:, :2] = start.positions_m
        self._poses[:, 2] = [TABLE_HEIGHT_M + self.shapes[n].half_size_m[2] for n in start.objects]
        self._poses[:, 3], self._poses[:, 6] = (
            np.cos(start.yaws_rad / 2),
            np.sin(start.yaws_rad / 2),
        )
        mujoco.mj_forward(self.model, self.data)

    def step(self, target_rad: np.ndarray) -> None:
        """Move the servos' set points evenly to a target over one frame, within NICO's limits."""
        change = target_rad.clip(*LIMITS_RAD) - self.data.act
        self.data.ctrl[:] = change.clip(-MAX_STEP_RAD, MAX_STEP_RAD) * FPS
        mujoco.mj_step(self.model, self.data, STEPS_A_FRAME)

    @property
    def joints_rad(self) -> np.ndarray:
        return self.data.qpos[:5].copy()

    @property
    def object_poses(self) -> np.ndarray:
        """(K, 7): x, y, z, qw, qx, qy, qz."""
        return self._poses.copy()

    @property
    def collided(self) -> bool:
        """Whether anything touches but the hand and an object, or an object and the table."""
        pairs = self.data.contact.geom
        return bool(self._forbidden[pairs[:, 0], pairs[:, 1]].any())

    def in_line_of_sight(self, eye_m: np.ndarray, place: int) -> bool:
        """Whether an object is the first thing on the way from a point to its centre."""
        hit, head = np.zeros(1, np.int32), self.model.body("head").id
        mujoco.mj_ray(
            self.model, self.data, eye_m, self._poses[place, :3] - eye_m, None, 1, head, hit
        )
        return self.model.geom_bodyid[hit[0]] == self.model.body(f"object{place}").id

    def _compile(self, objects: tuple[str, ...]) -> tuple[Any, Any, np.ndarray]:
        spec = mujoco.MjSpec.from_string(_robot_urdf())
        spec.compiler.fusestatic = False
        spec.option.timestep = 1 / (FPS * STEPS_A_FRAME)
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        for body in spec.bodies:
            body.gravcomp = 1
        for geom in spec.geoms:
            geom.contype, geom.conaffinity = 0, int(_moves(geom.parent))
            # Rolling friction stands in for a soft pad, whose patch of contact resists turning.
            geom.priority, geom.condim, geom.friction = 1, 6, [1, 0.005, 0.03]
            geom.solref = [0.01, 1]
        for name in ARM_JOINTS:
            spec.joint(name).armature = 0.02
            servo = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
            servo.set_to_intvelocity(kp=2000, kv=2000 * SERVO_LAG_S, inheritrange=True)
        spec.worldbody.add_geom(
            name="table",
            type=mujoco.mjtGeom.mjGEOM_PLANE,
            size=[1, 1, 1],
            pos=[0, 0, TABLE_M[1, 2]],
            friction=[0.3, 0, 0],
        )
        for place, name in enumerate(objects):
            _add_object(spec, f"object{place}", self._kinds[name], self.shapes[name])
        model = spec.compile()
        owners = [model.body(body).name for body in model.geom_bodyid]
        loose = [owner.startswith("object") for owner in owners]
        allowed = np.outer(loose, [owner.startswith(("world", *HAND_LINKS)) for owner in owners])
        return model, mujoco.MjData(model), ~(allowed | allowed.T)


def _add_object(spec: Any, name: str, kind: str, shape: Shape) -> None:
    body = spec.worldbody.add_body(name=name)
    body.add_freejoint()
    geom = body.add_geom(mass=0.1, friction=[0.3, 0, 0])
    x, _, z = shape.half_size_m
    if kind == "cube":
        geom.type, geom.size = mujoco.mjtGeom.mjGEOM_BOX, shape.half_size_m
    elif kind == "cylinder":
        geom.type, geom.size = mujoco.mjtGeom.mjGEOM_CYLINDER, [x, z, 0]
    else:
        spec.add_mesh(name=name, uservert=shape.vertices_m.ravel(), maxhullvert=64)
        geom.type, geom.meshname = mujoco.mjtGeom.mjGEOM_MESH, name


def _moves(body: Any) -> bool:
    return body.name != "world" and (bool(body.joints) or _moves(body.parent))


@cache
def _robot_urdf() -> str:
    return posed_urdf(SEATED_RAD, ARM_JOINTS)
