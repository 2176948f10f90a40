"""A studio under the conditions of other systems."""

import importlib

import numpy as np
import pytest

from dataset.tasks.curricula import curriculum_of
from dataset.tasks.scenario_file import load_scenario
from simulator.rendering.studio import Studio
from simulator.tabletop.demonstration import demonstrate, episode_rng
from simulator.tabletop.filming import Filming
from simulator.tabletop.world import World

CURRICULUM = curriculum_of(load_scenario("colours-3"))
FILMING = Filming(CURRICULUM)
PROBES = """
import os

def reads_no_standard_input(renderer):
    return os.path.samestat(os.fstat(0), os.stat(os.devnull))

def loads_matplotlib(renderer):
    import matplotlib.figure
    return True

def clear_as_metal_does(renderer):
    import gpu
    real = gpu.types.GPUFrameBuffer

    class FrameBuffer:
        def __init__(self, **slots):
            self.real = real(**slots)

        def __getattr__(self, name):
            return getattr(self.real, name)

        def clear(self, **values):
            gpu.state.scissor_test_set(False)
            self.real.clear(**values)
            gpu.state.scissor_test_set(True)

    gpu.types.GPUFrameBuffer = FrameBuffer
    renderer._target.cache_clear()
"""


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    """A studio that was started from a notebook, and functions to run in it."""
    folder = tmp_path_factory.mktemp("probes")
    (folder / "studio_probes.py").write_text(PROBES)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("PYTHONPATH", str(folder))
        patch.setenv("MPLBACKEND", "module://matplotlib_inline.backend_inline")
        probes, studio = importlib.import_module("studio_probes"), Studio(FILMING.parts())
    with studio:
        yield studio, probes


def test_no_thread_waits_on_standard_input(probed):
    """On Windows, one that did would hang the loading of native libraries."""
    studio, probes = probed
    assert studio.call(probes.reads_no_standard_input)


def test_a_notebooks_backend_does_no_harm(probed):
    studio, probes = probed
    assert studio.call(probes.loads_matplotlib)


def test_pictures_are_the_same_if_clearing_ignores_the_scissor(probed):
    studio, probes = probed
    plan = CURRICULUM.plans(1)[0]
    recording = demonstrate(World(CURRICULUM), plan, episode_rng(plan, 0)).recording
    moments = recording.start, recording.joints_rad, recording.object_poses
    shot = FILMING.shot(*moments, "opposite", labelled=True)
    usual = studio.render(shot.cut(slice(20, 30)))
    studio.call(probes.clear_as_metal_does)
    metal = studio.render(shot.cut(slice(20, 30)))
    for name in ("rgb", "depth_m", "masks"):
        np.testing.assert_array_equal(getattr(metal, name), getattr(usual, name))
