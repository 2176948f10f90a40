import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from simulator.rendering.studio import blender_installed
from simulator.room.body import Body
from simulator.room.orders import obey
from simulator.room.senses import Room
from simulator.room.situation import REACH_M, Arrangement, OrderError, Situation
from simulator.room.vision import motion_px

PADS = ("head.front", "head.middle", "head.rear")


@pytest.fixture(scope="module")
def feel():
    body = Body()

    def median_reading(**settings):
        rng, situation = np.random.default_rng(0), Situation(**settings)
        rows = [body.read(situation, Arrangement.draw(situation, rng), rng) for _ in range(7)]
        return {name: np.median([row[name] for row in rows]) for name in rows[0]}

    return median_reading


@pytest.fixture(scope="module")
def room():
    if not blender_installed():
        pytest.skip("bpy is not installed")
    with Room() as room:
        yield room


def seen(room, name, **settings):
    room.situation = Situation(**settings)
    return np.median([room.read()[name] for _ in range(3)])


@pytest.mark.parametrize("load_kg", [0.5, 2, 8])
def test_both_feet_carry_the_load(feel, load_kg):
    empty, loaded = feel(), feel(load_kg=load_kg)
    assert loaded["feet.total_n"] - empty["feet.total_n"] == pytest.approx(9.81 * load_kg, abs=0.3)
    assert loaded["feet.left_n"] == pytest.approx(loaded["feet.right_n"], rel=0.25)
    assert loaded["sonar.left_m"] > 4


@pytest.mark.parametrize("distance_m", [0.5, 1.5, 3.5])
def test_sonar_finds_the_nearest_chest(feel, distance_m):
    felt = feel(people=3, distance_m=distance_m)
    for side in ("sonar.left_m", "sonar.right_m"):
        assert felt[side] == pytest.approx(distance_m - 0.24, abs=0.12)


@pytest.mark.parametrize(("place", "pads"), [("front", [1, 1, 0]), ("rear", [0, 1, 1])])
def test_a_touch_is_also_near_and_presses_on_the_feet(feel, place, pads):
    untouched, touched = feel(), feel(**vars(obey(f"touch {place}", Situation())))
    assert [untouched[pad] for pad in PADS] == [0, 0, 0]
    assert [touched[pad] for pad in PADS] == pads
    assert touched["sonar.left_m"] < 0.4
    assert 2 < touched["feet.total_n"] - untouched["feet.total_n"] < 5.5


def test_the_eye_follows_the_room(room):
    assert len(room.read()) == 12
    assert room.read() != room.read()
    lit = [seen(room, "brightness", light=light) for light in (0.02, 0.3, 1)]
    assert lit[0] + 0.1 < lit[1] < lit[2] - 0.1
    assert [seen(room, "faces", people=people) for people in (0, 1, 3)] == [0, 1, 3]
    assert seen(room, "faces", people=3, light=0) == 0


def test_image_motion_grows_with_speed_and_nearness(room):
    still, slow, fast, near = (
        seen(room, "motion.mean_px_s", people=1, speed_m_s=speed, distance_m=distance)
        for speed, distance in [(0, 3), (0.3, 3), (1.5, 3), (1.5, 1)]
    )
    assert still == 0 < slow < fast / 2 < near / 4
    assert fast == pytest.approx(247 * 1.5 / 2.9, rel=0.3)  # focal length × speed / depth


def test_a_seed_fixes_the_readings(room):
    readings = []
    for look in (False, True):
        with Room(seed=4) as again:
            again.situation = Situation(people=2, speed_m_s=1)
            if look:
                again.look()
            readings.append(again.read())
    assert readings[0] == readings[1]


def test_flow_measures_a_known_shift():
    texture = ndimage.gaussian_filter(np.random.default_rng(0).normal(128, 400, (120, 160)), 4)
    moved = motion_px(np.stack([texture, np.roll(texture, 3, axis=1)]))
    assert np.median(moved) == pytest.approx(3, abs=0.2)


ORDERS = ["touch", "release", "nearer", "farther", "faster", "slower", "people 0", "people 8"]


@given(st.lists(st.sampled_from([*ORDERS, "distance 55 cm", "distance far", "speed 3"])))
def test_orders_always_leave_a_possible_situation(orders):
    situation = Situation()
    for order in orders:
        situation = obey(order, situation)
        assert situation.touch is None or (situation.people and situation.distance_m <= REACH_M)


def test_orders_take_units_and_refuse_nonsense():
    assert obey("Load  500g.", Situation()).load_kg == 0.5
    assert obey("lights 40 %", Situation()).light == 0.4
    assert obey("heavy", Situation()) is None
    for order in ("load 9", "load -1", "load 2 lb", "people 1.5", "lights 40", "touch 1", "speed"):
        with pytest.raises(OrderError):
            obey(order, Situation())
