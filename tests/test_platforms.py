"""What is installed on each platform, and what is said where something can't be."""

import os
import platform
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from dataset.plumbing.errors import NicoError
from simulator.rendering import studio

ROOT = Path(__file__).parents[1]
DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
PINNED = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if line[0] != "#"]
WITH_BLENDER = [("linux", "x86_64"), ("darwin", "arm64"), ("win32", "AMD64")]
WITHOUT_BLENDER = [("linux", "aarch64"), ("darwin", "x86_64")]


def applying(lines, system, machine, python="3.11"):
    where = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    return [r for r in map(Requirement, lines) if not r.marker or r.marker.evaluate(where)]


def allowed(name, version, *where):
    own = [r for r in applying(DECLARED, *where) if r.name == name]
    return bool(own) and all(version in r.specifier for r in own)


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13"])
@pytest.mark.parametrize("where", WITH_BLENDER + WITHOUT_BLENDER)
def test_blender_is_required_only_where_it_has_a_wheel(where, python):
    required = {r.name for r in applying(DECLARED, *where, python)}
    assert ("bpy" in required) == (where in WITH_BLENDER and python != "3.12")


@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize("where", WITH_BLENDER + WITHOUT_BLENDER)
def test_each_dependency_has_one_pin_that_suits_it(where, python):
    pins = applying(PINNED, *where, python)
    for requirement in applying(DECLARED, *where, python):
        ((pin,),) = (r.specifier for r in pins if r.name == requirement.name)
        assert pin.version in requirement.specifier


def test_macs_get_versions_that_work_there():
    intel, apple = ("darwin", "x86_64"), ("darwin", "arm64")
    assert allowed("mujoco", "3.10.0", *intel) and not allowed("mujoco", "3.11.0", *intel)
    assert "torch" not in {r.name for r in applying(DECLARED, *intel)}
    assert allowed("torch", "2.13.0", *apple) and not allowed("torch", "2.12.1", *apple)


@pytest.mark.parametrize(
    ("system", "machine", "python", "cause"),
    [
        ("Linux", "aarch64", "3.11.9", "not made for Linux on aarch64"),
        ("Darwin", "x86_64", "3.12.4", "not made for macOS on x86_64"),
        ("Darwin", "arm64", "3.12.4", "3.11 and 3.13 only; this is 3.12.4"),
        ("Windows", "AMD64", "3.13.1", "not installed"),
    ],
)
def test_the_true_reason_for_no_blender_is_given(monkeypatch, system, machine, python, cause):
    monkeypatch.setattr(studio, "blender_installed", lambda: False)
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(platform, "python_version", lambda: python)
    monkeypatch.setattr(platform, "python_version_tuple", lambda: tuple(python.split(".")))
    with pytest.raises(NicoError, match=cause):
        studio.require_blender()


def test_a_command_that_needs_torch_says_so():
    code = "import sys; sys.modules['torch'] = None; import cli; cli.main()"
    command = [sys.executable, "-c", code, "evaluate", "tests/stored/run-1"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("Error: this command needs PyTorch")


def test_commands_draw_whatever_backend_is_named(nico, small_scenario, tmp_path):
    environment = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    arguments = "generate", "--scenario", small_scenario, "--preview", "--out", tmp_path / "a.png"
    assert not nico(*arguments, env=environment).stderr
