import os
import shutil
import signal
from contextlib import contextmanager

import numpy as np
import pytest

from dataset.plumbing.errors import NicoError
from grounding.figure import save_figure
from grounding.model import Model
from grounding.talk.voice import Voice

resource = pytest.importorskip("resource", reason="needs POSIX permissions and limits")


@pytest.fixture
def model():
    model = Model(["cold/hot"])
    model.teach("cold", {"celsius": 2})
    model.teach("hot", {"celsius": 30})
    return model


@contextmanager
def full_disk():
    """Writes fail after 100 bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_saving_keeps_permissions_and_never_widens_them(model, tmp_path, monkeypatch, mode):
    model.save(path := tmp_path / "m.json")
    path.chmod(mode)
    created, real_open = [], os.open

    def watched_open(*arguments):
        descriptor = real_open(*arguments)
        created.append(os.fstat(descriptor).st_mode & 0o777)
        return descriptor

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", watched_open)
        model.save(path)
    assert path.stat().st_mode & 0o777 == mode
    assert created == [0o600]


def test_a_new_file_has_the_usual_permissions(model, tmp_path):
    model.save(tmp_path / "m.json")
    (tmp_path / "usual").touch()
    assert (tmp_path / "m.json").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_full_disk_is_named_and_leaves_the_files_as_they_were(model, tmp_path):
    model.save(tmp_path / "m.json")
    before = (tmp_path / "m.json").read_bytes()
    with pytest.raises(NicoError, match=r"can't write .*m\.json:"), full_disk():
        model.save(tmp_path / "m.json")
    with pytest.raises(NicoError, match=r"can't write .*f\.pdf:"), full_disk():
        save_figure(model, "cold/hot", tmp_path / "f.pdf")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_full_disk_is_named_for_the_eye(tmp_path):
    simulated = pytest.importorskip("grounding.simulated")

    class Room:
        def look(self):
            return np.random.default_rng(0).integers(0, 255, (20, 20, 3), np.uint8)

    with pytest.raises(NicoError, match=r"can't write .*eye\.png:"), full_disk():
        simulated.SimulatedWorld(Room()).obey(f"look {tmp_path / 'eye.png'}")


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is missing")
def test_a_full_disk_is_named_for_a_reply(tmp_path, monkeypatch):
    def no_space(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)  # a limit would stop espeak-ng itself
    with pytest.raises(NicoError, match=r"can't write .*reply-001\.wav: No space"):
        Voice(tmp_path)("Hot.")
    assert not list(tmp_path.iterdir())
