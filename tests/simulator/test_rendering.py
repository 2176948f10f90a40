import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from dataset.plumbing.errors import NicoError
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.scenario_file import load_scenario
from simulator.rendering.scene import Glance
from simulator.rendering.studio import Studio
from simulator.tabletop.demonstration import demonstrate, episode_rng
from simulator.tabletop.filming import Filming, with_noise
from simulator.tabletop.world import World, open_world

CURRICULUM = curriculum_of(load_scenario("randomised"))
FILMING = Filming(CURRICULUM)


@pytest.fixture(scope="module")
def recordings():
    world, plans = World(CURRICULUM), CURRICULUM.plans(1)[::25]
    return [demonstrate(world, plan, episode_rng(plan, 0)).recording for plan in plans]


@pytest.fixture(scope="module")
def raster():
    with Studio(FILMING.parts()) as studio:
        yield studio


def shot_of(recording, camera="eye", labelled=False):
    moments = recording.start, recording.joints_rad, recording.object_poses
    return FILMING.shot(*moments, camera, labelled=labelled)


def still(shot, frame):
    return replace(shot, poses={body: shot.pose(body, frame) for body in shot.poses})


def test_both_renderers_show_the_same_scene(recordings, raster):
    with Studio(FILMING.parts(), "cycles") as cycles:
        for number, recording in enumerate(recordings):
            shot = shot_of(recording, labelled=True)
            ours, traced = (
                studio.render(still(shot, number % 2 * 45)) for studio in (raster, cycles)
            )
            for label in (1, 2):
                a, b = ours.masks == label, traced.masks == label
                assert (a & b).sum() / (a | b).sum() >= 0.9
                assert np.abs(ours.rgb[a].mean(0) - traced.rgb[a].mean(0)).max() < 20
                for channel in range(3):  # and the masks lie where the colours are
                    assert (
                        abs(
                            np.median(ours.rgb[a][:, channel])
                            - np.median(traced.rgb[b][:, channel])
                        )
                        < 25
                    )
            assert np.median(np.abs(ours.depth_m - traced.depth_m)) < 1e-4
            assert np.abs(ours.rgb.astype(int) - traced.rgb).mean() < 6


def test_depth_is_in_metres(recordings, raster):
    shot = shot_of(recordings[0], labelled=True)
    eye = shot.camera.world_from_camera
    to_table_m = (0.48 - eye[2, 3]) / eye[2, 0]
    depth = raster.render(still(shot, 0)).depth_m[0]
    assert depth[59:61, 79:81].mean() == pytest.approx(to_table_m, abs=1e-4)


@pytest.mark.parametrize("camera", ["eye", "left_eye", "opposite"])
def test_redrawing_only_what_changed_gives_the_whole_picture(recordings, raster, camera):
    for recording in recordings:
        shot = shot_of(recording, camera, labelled=True)
        film = raster.render(shot)
        for frame in range(7, shot.length, 14):
            alone = raster.render(still(shot, frame))
            np.testing.assert_array_equal(film.rgb[frame], alone.rgb[0])
            np.testing.assert_array_equal(film.depth_m[frame], alone.depth_m[0])


def test_the_arm_casts_a_shadow_with_soft_edges(recordings, raster):
    shot = still(shot_of(recordings[0], labelled=True), 45)
    bare = raster.render(replace(shot, poses={"table": np.eye(4)}))
    full = raster.render(shot)
    darkening = (bare.rgb.astype(int) - full.rgb)[np.abs(bare.depth_m - full.depth_m) < 1e-5][:, 1]
    assert (darkening > 20).sum() > 200 and len(np.unique(darkening)) >= 5


def test_an_exported_episode_opens_and_renders_in_blender(nico, small_corpus, tmp_path):
    out = tmp_path / "épisode 3.blend"
    arguments = "export", small_corpus.location, "--format", "blend", "--episode", 3, "--out", out
    nico(*arguments)
    assert "already exists" in nico(*arguments, status=1).stderr
    saved = pa.input_stream(out, compression="zstd").read()
    assert saved.startswith(b"BLENDER") and bytes(Path.home()) not in saved
    code = (
        "import bpy, sys; bpy.ops.wm.open_mainfile(filepath=sys.argv[1]);"
        "scene = bpy.context.scene;"
        "scene.frame_set(scene.frame_end); scene.render.filepath = sys.argv[2];"
        "bpy.ops.render.render(write_still=True)"
    )
    subprocess.run([sys.executable, "-c", code, out, tmp_path / "last.png"], check=True)
    rendered = np.array(Image.open(tmp_path / "last.png").convert("RGB"), int)
    first, last = (np.abs(rendered - image).mean() for image in small_corpus[3].images[[0, -1]])
    assert last < 6 and last < first / 2


def test_a_missing_driver_gives_the_command_that_installs_it(recordings, monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/nowhere.json")
    monkeypatch.delenv("DISPLAY", raising=False)
    shot = shot_of(recordings[0])
    with Studio(FILMING.parts()) as studio, pytest.raises(NicoError, match="apt-get install"):
        studio.render(shot)


def test_a_missing_library_gives_the_command_that_installs_it(tmp_path, monkeypatch):
    (tmp_path / "bpy.py").write_text(
        "raise ImportError('libXi.so.6: cannot open shared object file')"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with (
        Studio([]) as studio,
        pytest.raises(NicoError, match=r"(?s)libXi.*apt-get install.*libxi6"),
    ):
        studio.call(print)


def test_poses_become_the_matrices_that_scipy_gives(recordings):
    start, turns = recordings[0].start, Rotation.random(20, np.random.default_rng(0))
    poses = np.column_stack([np.tile([1, 2, 3], (20, 1)), turns.as_quat(scalar_first=True)])
    joints = np.tile(start.joints_rad, (20, 1))
    shot = FILMING.shot(start, joints, np.stack([poses, poses], axis=1), labelled=True)
    for body in start.bodies:
        matrices = shot.poses[f"object {body.name}"]
        np.testing.assert_allclose(matrices[:, :3, :3], turns.as_matrix(), atol=1e-12)
        assert (matrices[..., 3] == [1, 2, 3, 1]).all()


def test_sensor_noise_has_the_stated_size_and_differs_by_frame():
    noisy = with_noise(np.full((2, 120, 160, 3), 128, np.uint8), 0.02, np.random.default_rng(0))
    assert noisy.std() == pytest.approx(0.02 * 255, rel=0.03)
    assert abs(np.corrcoef(noisy.reshape(2, -1))[0, 1]) < 0.02


@pytest.mark.parametrize("scenario", ["randomised", "open"])
def test_live_views_side_by_side_show_what_whole_shots_do(scenario):
    curriculum = curriculum_of(load_scenario(scenario))
    plans, hidden = curriculum.plans(4)[:3], World(curriculum)
    recordings = [demonstrate(hidden, plan, episode_rng(plan, 0)).recording for plan in plans]
    with open_world(curriculum) as world:
        for own in (recordings[:2], recordings[1:]):  # the second pair takes over the slots
            shots = [world.filming.shot(r.start, r.joints_rad, r.object_poses) for r in own]
            whole = [world.render(shot).rgb for shot in shots]
            assert all((film[0] != film[40]).mean() > 0.02 for film in whole)
            for frame in [*range(0, 48, 2), 5, 5]:
                glances = [
                    Glance(slot, poses, None if frame else shots[slot])
                    for slot, poses in enumerate(
                        world.filming.moving_poses(
                            [r.start for r in own],
                            np.array([r.joints_rad[frame] for r in own]),
                            [r.object_poses[frame] for r in own],
                        )
                    )
                ]
                for footage, film in zip(
                    world.viewfinder.studio.glance(glances), whole, strict=True
                ):
                    assert (footage.rgb[0] != film[frame]).any(2).sum() <= 3
