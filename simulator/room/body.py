"""Foot loads, sonar and head touch, from MuJoCo's sensors on the standing robot."""

import mujoco
import numpy as np

from nico_assets.robot import load_robot, posed_urdf
from simulator.room.situation import (
    FAR_WALL_M,
    MAX_PEOPLE,
    SIDE_WALL_M,
    STANDING_RAD,
    Arrangement,
    Situation,
)

SIDES = {"left": 1, "right": -1}
PADS_X_M = {"front": 0.045, "middle": 0.0, "rear": -0.045}  # from the crown
FINGERS_X_M = (-0.035, 0.0, 0.035)  # a hand is wider than a pad
SONAR_RAYS_RAD = np.radians(np.arange(-14, 43, 4))  # a 56° beam, turned outwards
SETTLE_STEPS = 100

FOOT_NOISE_N = 0.6
SONAR_NOISE_M, SONAR_NOISE_SHARE = 0.02, 0.02
PAD_NOISE_N, PAD_THRESHOLD_N = 0.1, 0.3

_GEOM, _SENSOR = mujoco.mjtGeom, mujoco.mjtSensor
_GRAVITY = 9.81
_FINGER_RADIUS_M = 0.012
_LOAD_HALF_M = (0.07, 0.24, 0.035)  # low enough to stay under the sonar


class Body:
    """The robot, free to tip, with its joints locked in the standing posture."""

    def __init__(self) -> None:
        spec = mujoco.MjSpec.from_string(posed_urdf(STANDING_RAD, moving=()))
        spec.compiler.fusestatic = spec.compiler.discardvisual = False
        spec.option.timestep = 0.004
        spec.body("torso").add_freejoint()
        links = load_robot().link_poses(STANDING_RAD)
        self._head = spec.body("head").geoms[0]
        self._head_m = (links["head"] @ [*self._head.pos, 1])[:3]
        self._head_radius_m = float(self._head.size[0])
        self._shelf_m = _add_shelf(spec, links)
        _add_sensors(spec, self._head_m + np.array([0, 0, self._head_radius_m]))
        _add_surroundings(spec)
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)

    def read(
        self, situation: Situation, arrangement: Arrangement, rng: np.random.Generator
    ) -> dict[str, float]:
        """Let the robot settle in a situation, and read its sensors with their noise."""
        self._set_up(situation, arrangement)
        self.model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_SENSOR
        mujoco.mj_step(self.model, self.data, SETTLE_STEPS)
        self.model.opt.disableflags ^= mujoco.mjtDisableBit.mjDSBL_SENSOR
        mujoco.mj_forward(self.model, self.data)

        def sensed(name: str) -> float:
            return float(self.data.sensor(name).data[0])

        feet = {side: sensed(f"{side}_foot") + rng.normal(0, FOOT_NOISE_N) for side in SIDES}
        readings = {"feet.total_n": sum(feet.values())}
        readings |= {f"feet.{side}_n": load for side, load in feet.items()}
        for side in SIDES:
            echo = min(sensed(f"{side}_ray_{ray}") for ray in range(len(SONAR_RAYS_RAD)))
            noise = SONAR_NOISE_M + SONAR_NOISE_SHARE * echo
            readings[f"sonar.{side}_m"] = rng.normal(echo, noise)
        for pad in PADS_X_M:
            readings[f"head.{pad}"] = float(rng.normal(sensed(pad), PAD_NOISE_N) > PAD_THRESHOLD_N)
        return readings

    def _set_up(self, situation: Situation, arrangement: Arrangement) -> None:
        model, data = self.model, self.data
        load, mass_kg = model.body("load"), max(situation.load_kg, 1e-3)
        load.mass, load.inertia = mass_kg, mass_kg * np.array([0.02, 0.002, 0.02])
        for index in range(len(FINGERS_X_M)):
            model.body(f"finger_{index}").mass = arrangement.press_n / _GRAVITY / len(FINGERS_X_M)
        mujoco.mj_setConst(model, data)
        mujoco.mj_resetData(model, data)
        # What isn't in use lies on the ground behind the robot, or waits outside the walls.
        on_arms = self._shelf_m + np.array([0, arrangement.load_y_m, _LOAD_HALF_M[2]])
        data.joint("load").qpos[:3] = on_arms if situation.load_kg else (-1, 0, _LOAD_HALF_M[2])
        data.mocap_pos[:] = (-5, 0, 0)
        for index, head_m in enumerate(arrangement.heads_m):
            data.mocap_pos[model.body(f"person_{index}").mocapid] = head_m
        if situation.touch is not None:
            reach_m = self._head_radius_m + _FINGER_RADIUS_M
            hand_m = np.array([0.05 * situation.touch, 0, 0])
            data.mocap_pos[model.body("hand").mocapid] = self._head_m + hand_m
            for index, x_m in enumerate(FINGERS_X_M + hand_m[0]):
                data.joint(f"finger_{index}").qpos = np.sqrt(reach_m**2 - x_m**2)


def _add_shelf(spec: mujoco.MjSpec, links: dict[str, np.ndarray]) -> np.ndarray:
    """Give the forearms a level surface, and return the point (3,) midway between the two."""
    centres = []
    for side in SIDES:
        centres.append((links[f"{side}_forearm"] + links[f"{side}_palm"])[:3, 3] / 2 + [0, 0, 0.04])
        spec.body("torso").add_geom(type=_GEOM.mjGEOM_BOX, pos=centres[-1], size=(0.1, 0.02, 0.01))
    return np.mean(centres, axis=0) + np.array([0.03, 0, 0.01])


def _add_sensors(spec: mujoco.MjSpec, crown_m: np.ndarray) -> None:
    def add(kind: mujoco.mjtSensor, body: str, name: str, **site: object) -> None:
        spec.body(body).add_site(name=name, type=_GEOM.mjGEOM_BOX, **site)
        sensor = spec.add_sensor(name=name, type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE)
        sensor.objname = name
        sensor.intprm[0] = kind == _SENSOR.mjSENS_RANGEFINDER  # report the distance only

    for side, sign in SIDES.items():
        sole = spec.body(f"{side}_foot").geoms[0]
        add(
            _SENSOR.mjSENS_TOUCH, f"{side}_foot", f"{side}_foot", pos=sole.pos, size=sole.size * 1.2
        )
        for ray, angle in enumerate(sign * SONAR_RAYS_RAD):
            aim = np.zeros(4)
            mujoco.mju_quatZ2Vec(aim, np.array([np.cos(angle), np.sin(angle), 0]))
            chest_m = (0.085, sign * 0.04, 0.75)
            add(_SENSOR.mjSENS_RANGEFINDER, "torso", f"{side}_ray_{ray}", pos=chest_m, quat=aim)
    head_m = load_robot().link_poses(STANDING_RAD)["head"][:3, 3]
    for pad, x_m in PADS_X_M.items():
        centre_m = crown_m - head_m + np.array([x_m, 0, -0.25 * abs(x_m)])
        add(_SENSOR.mjSENS_TOUCH, "head", pad, pos=centre_m, size=(0.022, 0.03, 0.015))


def _add_surroundings(spec: mujoco.MjSpec) -> None:
    world, intangible = spec.worldbody, {"contype": 0, "conaffinity": 0}
    world.add_geom(type=_GEOM.mjGEOM_PLANE, size=(1, 1, 1))
    walls = [((FAR_WALL_M + 0.1, 0.0, 0), (0.1, SIDE_WALL_M, 2))]
    walls += [((0, y * (SIDE_WALL_M + 0.1), 0), (FAR_WALL_M, 0.1, 2)) for y in (-1, 1)]
    for position_m, half_m in walls:
        world.add_geom(type=_GEOM.mjGEOM_BOX, pos=position_m, size=half_m, **intangible)
    load = world.add_body(name="load")
    load.add_freejoint(name="load")
    load.add_geom(type=_GEOM.mjGEOM_BOX, size=_LOAD_HALF_M)
    for index in range(MAX_PEOPLE):
        person = world.add_body(name=f"person_{index}", mocap=True)
        person.add_geom(
            type=_GEOM.mjGEOM_CAPSULE, pos=(0, 0, -0.7), size=(0.16, 0.7, 0), **intangible
        )
    hand = world.add_body(name="hand", mocap=True)
    for index, x_m in enumerate(FINGERS_X_M):
        finger = hand.add_body(name=f"finger_{index}", pos=(x_m, 0, 0))
        finger.add_joint(name=f"finger_{index}", type=mujoco.mjtJoint.mjJNT_SLIDE, axis=(0, 0, 1))
        finger.add_geom(size=(_FINGER_RADIUS_M, 0, 0))
