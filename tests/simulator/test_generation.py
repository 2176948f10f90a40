"""The `generate` command, and what happens to it."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import trimesh
from PIL import Image

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.verification import verify
from simulator.generation import generate


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def arguments(small_scenario, tmp_path):
    options = ["--repeats", "1", "--workers", "1", "--licence", "cc-by-4.0", "--out"]
    return ["generate", "--scenario", str(small_scenario), *options, str(tmp_path / "out")]


@pytest.fixture
def underway(cli, arguments, tmp_path):
    """A generator that has finished its first shard."""
    with psutil.Popen([*cli, *arguments], stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: list(tmp_path.glob("out/data/*/*")))
        yield process
        if process.poll() is None:
            process.kill()


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_job_resumes_to_the_same_bytes(
    nico, underway, arguments, small_corpus, shard_bytes, tmp_path, stop
):
    workers = underway.children(recursive=True)
    underway.send_signal(stop)
    assert "Traceback" not in underway.communicate()[1]
    wait_for(lambda: not any(w.is_running() and w.status() != "zombie" for w in workers))
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("out/data/*/*")}
    with pytest.raises(NicoError, match="unfinished"):
        Corpus(tmp_path / "out")
    assert "seed 0, not 1" in nico(*arguments, "--seed", 1, status=1).stderr
    assert "Resuming" in nico(*arguments).stderr
    assert shard_bytes(tmp_path / "out") == shard_bytes(small_corpus.location)
    assert all(path.stat().st_mtime_ns == written for path, written in kept.items())
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"data", "meta", "README.md"}


def test_a_dead_worker_is_replaced_and_a_second_generator_is_refused(
    nico, underway, arguments, small_corpus, shard_bytes, tmp_path
):
    underway.suspend()
    underway.children()[0].kill()
    assert "another process" in nico(*arguments, status=1).stderr
    underway.resume()
    assert underway.wait() == 0
    assert shard_bytes(tmp_path / "out") == shard_bytes(small_corpus.location)


def test_a_resume_on_other_libraries_is_refused(nico, underway, arguments, tmp_path):
    underway.kill()
    underway.wait()
    job = tmp_path / "out/.unfinished/job.json"
    job.write_text(json.dumps(json.loads(job.read_text()) | {"driver": "another card"}))
    assert "driver another card" in nico(*arguments, status=1).stderr


def test_a_write_that_fails_loses_nothing(nico, arguments, small_corpus, shard_bytes, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    assert "can't write" in nico(*arguments, status=1, preexec_fn=small_disk).stderr
    assert not shard_bytes(tmp_path / "out")
    nico(*arguments)
    assert shard_bytes(tmp_path / "out") == shard_bytes(small_corpus.location)


def test_noisy_frames_have_the_same_bytes_whatever_the_workers(shard_bytes, tmp_path):
    """It takes thousands of such frames to catch a compressor that only sometimes varies."""
    one, two = (generate("randomised", tmp_path / f"{n}", repeats=1, workers=n) for n in (1, 2))
    assert shard_bytes(one.path) == shard_bytes(two.path)


def test_a_job_that_cannot_fit_is_refused(small_scenario, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=1_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(NicoError, match="1 MB free"):
        generate(small_scenario, tmp_path / "out", workers=1)
    assert not (tmp_path / "out").exists()


def test_folders_in_use_are_left_alone(nico, arguments, corpus_copy, tmp_path):
    (tmp_path / "thesis").mkdir()
    (tmp_path / "thesis/README.md").write_text("mine")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert "nothing to do" in nico(*arguments[:-1], corpus_copy).stdout
    assert "repeats 1, not 2" in nico(*arguments[:-1], corpus_copy, "--repeats", 2, status=1).stderr
    assert "other files" in nico(*arguments[:-1], tmp_path / "thesis", status=1).stderr
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_it_works_from_a_script_that_has_imported_blender_and_torch(small_scenario, tmp_path):
    code = (
        "import sys, bpy, torch; from simulator.preview import preview;"
        "preview(sys.argv[1], sys.argv[2]); print(sorted(bpy.data.objects.keys()))"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "OCIO": "/nowhere"}
    command = [sys.executable, "-c", code, small_scenario, tmp_path / "sheet.png"]
    printed = subprocess.check_output(command, env=environment, text=True)
    assert "['Camera', 'Cube', 'Light']" in printed  # the user's scene is untouched
    assert np.array(Image.open(tmp_path / "sheet.png")).std() > 20


@pytest.mark.parametrize("renderer", ["raster", "cycles"])
def test_meshes_cameras_depth_and_masks(scenario_from, tmp_path, renderer):
    trimesh.creation.cylinder(1, 1.5, sections=6).export(tmp_path / "nut.stl")
    more = "true" if renderer == "raster" else "false"
    scenario = scenario_from(f"""
        objects.red.mesh = "nut.stl"
        objects.blue.shape = "cylinder"
        verbs.slide = "slide"
        speeds.fast = "fast"
        [camera]
        width = 48
        height = 32
        both_eyes = {more}
        opposite = {more}
        depth = true
        masks = true
    """)
    corpus = Corpus(generate(scenario, tmp_path / "out", repeats=1, renderer=renderer).path)
    assert verify(corpus.location).ok
    for camera in scenario.camera.names:
        episode = corpus[0]
        image = episode.read(f"observation.images.{camera}")[0].astype(int)
        mask = episode.read(f"masks.{camera}")[0].reshape(32, 48)
        red, _, blue = image[mask == 1 + episode.action.objects.index("red")].mean(0)
        assert red > blue + 60
        depth = episode.read(f"observation.images.{camera}_depth")[0][mask > 0]
        assert depth.dtype == np.float32 and depth.min() > 0.3 and depth.max() < 0.6
