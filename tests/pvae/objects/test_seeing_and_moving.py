import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from nico_assets.arm import Arm
from nico_assets.embodiments import HAND
from pvae.objects.body import Body
from pvae.objects.moving.mover import KNOTS, Movement
from pvae.objects.moving.reaching import visits
from pvae.objects.seeing.outlines import outline, unsplit
from pvae.objects.seeing.vigil import Vigil
from pvae.objects.watching import watch

RED, TABLE = (220, 30, 30), (150, 145, 135)
PIXEL, ROW = torch.tensor([[80, 60]]), torch.tensor([0])


def picture(colour=RED, column=80, table=TABLE):
    image = torch.tensor(table, dtype=torch.uint8)[None, :, None, None].repeat(1, 1, 120, 160)
    image[0, :, 53:67, column - 7 : column + 7] = torch.tensor(colour)[:, None, None]
    return image


@given(
    st.floats(0.2, 0.5), st.floats(-0.1, 0.2), st.sampled_from([(160, 120), (64, 48), (300, 100)])
)
def test_pixels_and_places_undo_each_other(x, y, size):
    body = Body(HAND, *size)
    pixel = torch.from_numpy(body.pixels(np.array([x, y, 0.5])))
    assert body.places_m(pixel, torch.tensor(0.5)).tolist() == pytest.approx([x, y], abs=1e-6)


def test_the_eye_is_where_the_corpus_has_it(open_corpus):
    eye, point_m = open_corpus[0].cameras["eye"], np.array([0.3, 0.1, 0.5])
    scaled = eye.intrinsics @ (np.linalg.inv(eye.world_from_camera) @ [*point_m, 1])[:3]
    expected = (scaled[:2] / scaled[2] + 0.5) * 160 / 64 - 0.5
    assert Body(HAND, 64, 48).pixels(point_m) == pytest.approx(expected)


def test_the_hands_path_gives_away_each_step_and_its_object(open_corpus):
    seen = watch(open_corpus, Body(HAND, 64, 48), told=False)
    misses_m = []
    for episode, outings in zip(open_corpus, seen, strict=True):
        for step, outing in zip(episode.steps, outings, strict=True):
            place_m = episode.object_poses[step.first_frame, step.objects[0], :2]
            misses_m.append(np.linalg.norm(outing.visited_m[0, :2] - place_m))
    assert len(misses_m) > len(open_corpus) and max(misses_m) < 0.06 and np.median(misses_m) < 0.012


@given(st.floats(0, 1))
def test_a_movement_runs_through_its_knots(time):
    times = torch.linspace(0, 1, KNOTS)[None] ** 2
    movement = Movement(3 * times[..., None], times, torch.ones(1))
    assert float(movement.at(torch.tensor([[time]]))) == pytest.approx(3 * time, abs=1e-5)


def test_an_outline_has_no_colour():
    red, blue = (outline(picture(own), ROW, PIXEL) for own in (RED, RED[::-1]))
    assert (red.forms[0, 0] > 128).sum() == 14 * 14
    assert torch.equal(red.forms[0, 0] > 128, blue.forms[0, 0] > 128)
    assert red.colours[0, :3].argmax() == 0 and blue.colours[0, :3].argmax() == 2


@pytest.mark.parametrize(("colour", "table"), [(RED, TABLE), ((255, 143, 192), (160, 118, 126))])
def test_a_move_is_seen_and_the_arm_and_its_shade_are_none(colour, table):
    first = picture(colour, table=table)
    vigil = Vigil(first, PIXEL, outline(first, ROW, PIXEL).colours)
    moved, still = picture(colour, 90, table), first.clone()
    for image in (moved, still):
        image[..., :58, :] = 200
        image[0, :, 68:] = torch.tensor([table[0] * 0.6, table[1] * 0.48, table[2] * 0.58])[
            :, None, None
        ]
    assert vigil.sees_a_move(moved, PIXEL[0].float()) and not vigil.sees_a_move(
        still, PIXEL[0].float()
    )


def test_two_peaks_in_one_bowl_are_joined_and_two_cubes_are_not():
    cubes, bowl = picture(column=70), picture()
    cubes[0, :, 53:67, 77:91] = bowl[0, :, 42:78, 59:95] = torch.tensor(RED)[:, None, None]
    peaks, shares = torch.tensor([[[70.0, 60], [84, 60]]]), torch.tensor([[0.3, 0.2]])
    pixels, kept = unsplit(torch.cat([cubes, bowl]), peaks.repeat(2, 1, 1), shares.repeat(2, 1))
    assert (kept > 0).tolist() == [[True, True], [True, False]]
    assert pixels[:, 0].tolist() == [[70, 60], [77, 60]]


def test_a_visit_spans_two_grasps_with_a_small_rise_between():
    heights_m = [0.6, 0.55, 0.491, 0.49, 0.5, 0.5, 0.491, 0.5, 0.55, 0.6]
    path_m = np.column_stack([np.linspace(0, 0.9, 10), np.zeros(10), heights_m])
    assert visits(path_m) == [slice(2, 7)]


@given(st.lists(st.floats(-0.3, 0.3), min_size=6, max_size=6))
def test_the_yaws_jacobian_agrees_with_finite_differences(offsets_rad):
    arm, angles_rad = Arm(HAND, HAND.tools["hook"]), np.add(HAND.home_rad[:6], offsets_rad)
    ahead_rad = arm.yaw_rad(angles_rad + 1e-6 * np.eye(6)) - arm.yaw_rad(angles_rad)
    assert arm.yaw_jacobian(angles_rad) == pytest.approx(ahead_rad / 1e-6, abs=1e-3)
