"""The robot, the table and the objects in MuJoCo. Objects move by contact alone."""

from functools import cache, lru_cache
from typing import Any

import mujoco
import numpy as np

from dataset.tasks.layout import TABLE_FRICTION, TABLE_M
from dataset.tasks.motion import ARM, FPS, HAND, MAX_STEP_RAD, PARTIES, ROBOT, TABLE
from dataset.tasks.solids import Solid
from dataset.tasks.task import Start
from nico_assets.embodiments import Embodiment
from nico_assets.robot import load_robot, posed_urdf

STEPS_A_FRAME = 8
GOVERNED = 0.85  # of the top speed, which leaves room for what a joint gains within one step
STILL_RAD_S = 0.01
HAND_LINKS = ("left_palm", "left_index", "left_ring", "left_thumb")
# Stiffness in N·m/rad, damping in N·m·s/rad and the gearing's inertia in kg·m². Fingers are soft,
# so that they wrap round what they hold.
ARM_SERVO = {"kp": 800, "kv": 7, "armature": 0.02}
FINGER_SERVO = {"kp": 0.9, "kv": 0, "armature": 1e-4}
MOVING, LOOSE = 1, 2  # bits of MuJoCo's collision masks
HEAD_GROUP = 3
_GEOM = mujoco.mjtGeom


class Physics:
    """One arrangement of objects at a time, before one embodiment of the robot."""

    def __init__(self, embodiment: Embodiment) -> None:
        self.embodiment = embodiment
        self._count = len(embodiment.joints)
        motors = [load_robot().joints[name] for name in embodiment.joints]
        self._governed_rad_s = GOVERNED * min(motor.speed_rad_s for motor in motors)
        self.model: Any = None
        self.data: Any = None

    def reset(self, start: Start) -> None:
        solids = tuple(body.solid for body in start.bodies)
        if (model := _compiled(self.embodiment, solids)) is not self.model:
            self.model, self.data = model, mujoco.MjData(model)
            self._party_of_geom = model.geom_user[:, 0].astype(int)
        mujoco.mj_resetData(self.model, self.data)
        self._joints, self._set_points = self.data.qpos[: self._count], self.data.act
        self._joints[:] = self._set_points[:] = start.joints_rad[self.embodiment.action_of_joint]
        self._speeds = self.data.qvel[: self._count]
        self._poses = self.data.qpos[self._count :].reshape(-1, 7)
        self._poses[:] = start.poses
        mujoco.mj_forward(self.model, self.data)
        self.contacts = np.zeros((len(PARTIES) + len(solids),) * 2, bool)
        self._note_contacts([self.data.contact.geom])
        self.contacts[TABLE, len(PARTIES) :] = self.contacts[len(PARTIES) :, TABLE] = True

    def step(self, targets_rad: np.ndarray) -> None:
        """Move the servos' set points evenly towards targets over one frame."""
        targets_rad = targets_rad.clip(*self.embodiment.limits_rad)[self.embodiment.action_of_joint]
        self.data.ctrl[:] = (targets_rad - self._set_points).clip(-MAX_STEP_RAD, MAX_STEP_RAD) * FPS
        racing = np.abs(self._set_points - self._joints).max() > MAX_STEP_RAD / 4 or (
            np.abs(targets_rad - self._joints).max() > MAX_STEP_RAD
        )
        model, data, pairs = self.model, self.data, []
        for _ in range(STEPS_A_FRAME):  # one by one, or a brief strike would go unseen
            mujoco.mj_step(model, data)
            if racing:  # a motor at full power, with gravity behind it, would pass its top speed
                self._speeds.clip(-self._governed_rad_s, self._governed_rad_s, out=self._speeds)
            if data.ncon:
                pairs.append(data.contact.geom.copy())
        self._note_contacts(pairs)

    def move(self, place: int, by_m: np.ndarray) -> None:
        """Make an object jump by (3,). That wakes it, if it was asleep."""
        self._poses[place, :3] += by_m
        mujoco.mj_forward(self.model, self.data)

    @property
    def joints_rad(self) -> np.ndarray:
        """The angle of every joint that moves."""
        return self._joints.copy()

    @property
    def object_poses(self) -> np.ndarray:
        """(K, 7): x, y, z, qw, qx, qy, qz."""
        return self._poses.copy()

    @property
    def at_rest(self) -> bool:
        """Whether the arm is still, and all objects have been so for long enough to sleep."""
        return bool(
            (self.data.tree_asleep[1:] >= 0).all() and abs(self._speeds).max() < STILL_RAD_S
        )

    def in_line_of_sight(self, eye_m: np.ndarray, place: int) -> bool:
        """Whether an object is the first thing on the way from a point to its centre."""
        hit, groups = np.zeros(1, np.int32), (np.arange(6) != HEAD_GROUP).astype(np.uint8)
        way_m = self._poses[place, :3] - eye_m
        mujoco.mj_ray(self.model, self.data, eye_m.copy(), way_m, groups, 1, -1, hit)
        return self._party_of_geom[hit[0]] == len(PARTIES) + place

    def _note_contacts(self, pairs: list[np.ndarray]) -> None:
        """Set `contacts`. Objects at rest sleep, which is quick, and keep the contacts they had."""
        idle = np.zeros(len(self.contacts), bool)
        idle[TABLE], idle[len(PARTIES) :] = True, self.data.tree_asleep[1:] >= 0
        self.contacts = self.contacts & idle & idle[:, None]
        if pairs:
            first, second = self._party_of_geom[np.concatenate(pairs)].T
            self.contacts[first, second] = self.contacts[second, first] = True


@lru_cache(32)
def _compiled(embodiment: Embodiment, solids: tuple[Solid, ...]) -> Any:
    """A model is only read, so worlds share it."""
    spec = _bare_table(embodiment).copy()
    for place, solid in enumerate(solids):
        _add_object(spec, len(PARTIES) + place, solid)
    model, motors = spec.compile(), [load_robot().joints[name] for name in embodiment.joints]
    # A direct-current motor's torque falls from that at stall to nothing at its top speed.
    model.dof_damping[: len(motors)] = [motor.torque_n_m / motor.speed_rad_s for motor in motors]
    return model


@cache
def _bare_table(embodiment: Embodiment) -> Any:
    """The robot and the table. Each geom's user number is its party to contacts."""
    spec = mujoco.MjSpec.from_string(posed_urdf(embodiment.posture_rad, embodiment.joints))
    spec.nuser_geom = 1
    spec.option.timestep = 1 / (FPS * STEPS_A_FRAME)
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
    if embodiment.hand:  # or what is held creeps out of the hand
        spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    for body in spec.bodies:
        body.gravcomp = 1
    for geom in spec.geoms:
        link, moves = geom.parent.name, _moves(geom.parent)
        geom.userdata = [(HAND if link.startswith(HAND_LINKS) else ARM) if moves else ROBOT]
        geom.contype, geom.conaffinity = (MOVING, LOOSE) if moves else (0, MOVING | LOOSE)
        geom.group = HEAD_GROUP if link == "head" else 0
        geom.priority, geom.condim, geom.friction = 1, 6, embodiment.friction
        geom.solref = [0.01, 1]
    for name in embodiment.joints:
        _add_servo(spec, name, ARM_SERVO if name in embodiment.arm else FINGER_SERVO)
    still = {"contype": 0, "conaffinity": MOVING | LOOSE, "friction": [TABLE_FRICTION, 0, 0]}
    half_size_m = np.ptp(TABLE_M, axis=0) / 2
    spec.worldbody.add_geom(
        type=_GEOM.mjGEOM_BOX, pos=TABLE_M.mean(0), size=half_size_m, userdata=[TABLE], **still
    )
    # The floor counts as part of the robot: an object that reaches it has failed long before.
    spec.worldbody.add_geom(type=_GEOM.mjGEOM_PLANE, size=[1, 1, 1], userdata=[ROBOT], **still)
    return spec


def _add_servo(spec: Any, name: str, gains: dict[str, float]) -> None:
    motor, joint = load_robot().joints[name], spec.joint(name)
    joint.armature, joint.actgravcomp = gains["armature"], True
    joint.actfrcrange = [-motor.torque_n_m, motor.torque_n_m]
    servo = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.set_to_intvelocity(kp=gains["kp"], kv=gains["kv"], inheritrange=True)


def _add_object(spec: Any, party: int, solid: Solid) -> None:
    body = spec.worldbody.add_body()
    body.add_freejoint()
    shapes: list[dict[str, Any]] = []
    if solid.kind == "cube":
        shapes.append({"type": _GEOM.mjGEOM_BOX, "size": solid.size_m / 2})
    else:
        for number, piece in enumerate(solid.convex_pieces()):
            spec.add_mesh(name=f"{party}/{number}", uservert=piece.ravel(), maxhullvert=64)
            shapes.append({"type": _GEOM.mjGEOM_MESH, "meshname": f"{party}/{number}"})
    for shape in shapes:
        body.add_geom(
            mass=solid.mass_kg / len(shapes),
            friction=[TABLE_FRICTION, 0, 0],
            contype=LOOSE,
            conaffinity=LOOSE,
            userdata=[party],
            **shape,
        )


def _moves(body: Any) -> bool:
    return body.name != "world" and (bool(body.joints) or _moves(body.parent))
