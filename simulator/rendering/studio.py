"""Blender in a process of its own.

Blender aborts without a graphics driver, prints from C, changes `sys.path` and has one global
scene. Behind a pipe none of that reaches the user's program, which never imports bpy.
"""

import importlib.util
import os
import pickle
import platform
import signal
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from shutil import rmtree
from typing import IO, Any, Literal, Protocol, Self, TypeVar, cast

from dataset.plumbing.errors import NicoError
from simulator.rendering.scene import Footage, Glance, Part, Shot

RendererName = Literal["raster", "cycles"]
Result = TypeVar("Result")

ROOT = str(Path(__file__).parents[2])
SYSTEM_PACKAGES = (
    "libxrender1 libxfixes3 libxi6 libxkbcommon0 libsm6 libgl1 libegl1 libegl-mesa0 libgl1-mesa-dri"
)


class Renderer(Protocol):
    """What a function that runs inside a studio is given."""

    driver: str
    stage: Any

    def render(self, shot: Shot) -> Footage: ...

    def glance(self, glances: Sequence[Glance]) -> list[Footage]: ...


class StudioDiedError(NicoError):
    """The Blender process ended in the middle of its work."""


def blender_installed() -> bool:
    return "bpy" in sys.modules or importlib.util.find_spec("bpy") is not None


def require_blender() -> None:
    if blender_installed():
        return
    system, machine = platform.system(), platform.machine()
    if system != "Windows" and (system, machine) not in (("Linux", "x86_64"), ("Darwin", "arm64")):
        cause = (
            f"is not made for {system.replace('Darwin', 'macOS')} on {machine}. Simulate on x86-64 "
            "Linux, on Windows, or on Apple silicon with an arm64 Python; a corpus that is made "
            "there can be used here."
        )
    elif platform.python_version_tuple()[:2] not in (("3", "11"), ("3", "13")):
        cause = (
            f"is made for Python 3.11 and 3.13 only; this is {platform.python_version()}. Install "
            "nico-tabletop under one of those, or use ./run in a checkout."
        )
    else:
        cause = "is not installed. In a checkout, run `pip install .`, or use ./run."
    raise NicoError(f"simulation needs Blender's Python module, bpy, which {cause}")


class Studio:
    """Renders shots of a scene. It starts in the background, and ends with its owner."""

    def __init__(self, parts: Sequence[Part], renderer: RendererName = "raster") -> None:
        require_blender()
        self._scratch = Path(tempfile.mkdtemp(prefix="nico-"))
        environment = {key: value for key, value in os.environ.items() if key != "OCIO"} | {
            "PYTHONPATH": os.pathsep.join(filter(None, [ROOT, os.environ.get("PYTHONPATH")])),
            "LP_NUM_THREADS": "0",  # Mesa's software driver is quickest with a process a core
            "MPLBACKEND": "agg",  # Jupyter names one that may not be installed here
            "MUJOCO_GL": "disable",
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
            "TMPDIR": str(self._scratch),
        }
        with (self._scratch / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "simulator.blender.serve", self._scratch],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment,
                start_new_session=True,  # Ctrl-C is for the owner to handle
            )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self.close = weakref.finalize(self, _stop, self._process, self._scratch, owner=os.getpid())
        self._send((parts, renderer))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def render(self, shot: Shot) -> Footage:
        return self.call(_render, shot)

    def glance(self, glances: Sequence[Glance]) -> list[Footage]:
        """A frame of each of some different views."""
        return self.call(_glance, glances)

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Run `function(renderer, *arguments)` in the Blender process. It must be importable."""
        if not self.close.alive:
            raise StudioDiedError("this Blender process has been closed or interrupted.")
        try:
            self._send((function, arguments))
            reply = pickle.load(self._replies)
        except (EOFError, pickle.UnpicklingError):
            raise self._cause_of_death() from None
        except KeyboardInterrupt:  # or the next call would be given this one's reply
            self.close()
            raise
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _send(self, message: object) -> None:
        # Pickled twice, so that the thread which listens imports nothing while bpy is loading.
        with suppress(BrokenPipeError):  # the missing reply reports it
            pickle.dump(pickle.dumps(message), self._requests)
            self._requests.flush()

    def _cause_of_death(self) -> NicoError:
        status = self._process.wait()
        log = (self._scratch / "log").read_text(errors="replace").strip().splitlines()
        last = next((line for line in reversed(log) if "EGL_BAD_MATCH" not in line), "no output")
        remedy = f"On Debian or Ubuntu, run:\n  sudo apt-get install {SYSTEM_PACKAGES}"
        if "cannot open shared object file" in last:
            return NicoError(f"Blender lacks a system library ({last}). {remedy}")
        if status == -signal.SIGABRT and any("EGL" in line or "GPU" in line for line in log):
            return NicoError(f"Blender found no working EGL graphics driver ({last}). {remedy}")
        return StudioDiedError(f"Blender ended with status {status} ({last}).")


def _render(renderer: Renderer, shot: Shot) -> Footage:
    return renderer.render(shot)


def _glance(renderer: Renderer, glances: Sequence[Glance]) -> list[Footage]:
    return renderer.glance(glances)


def _stop(process: subprocess.Popen[bytes], scratch: Path, owner: int) -> None:
    if os.getpid() == owner:  # not in a fork of the owner
        with suppress(BrokenPipeError), process:
            process.kill()
        rmtree(scratch, ignore_errors=True)
