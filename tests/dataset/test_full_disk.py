"""A write that the system refuses is one message, with the path."""

import errno
import os
import re
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from dataset.corpus import Corpus
from dataset.nico2blocks import import_corpus
from dataset.plumbing.errors import NicoError
from dataset.plumbing.writing import write_atomically
from dataset.storage.manifest import Settings
from dataset.storage.writer import writing
from dataset.viewer import view_corpus
from pvae.exporting import export_nico2blocks
from pvae.loading import Frames
from pvae.run import Run

resource = pytest.importorskip("resource")
STORED = Path(__file__).parents[1] / "stored"


@contextmanager
def small_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def refused(path):
    return pytest.raises(NicoError, match=f"can't write .*{re.escape(str(path))}")


@pytest.mark.parametrize("job", ["view", "export", "import", "frames"])
def test_a_file_that_does_not_fit(job, tmp_path, monkeypatch):
    corpus, run = Corpus(STORED / "corpus-1"), Run.load(STORED / "run-1")
    archive = shutil.make_archive(tmp_path / "source", "gztar", corpus.location)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    jobs = {
        "view": lambda: view_corpus(corpus, tmp_path / "out"),
        "export": lambda: export_nico2blocks(corpus, run, tmp_path / "out"),
        "import": lambda: import_corpus(archive, tmp_path / "out"),
        "frames": lambda: Frames(corpus),
    }
    with refused(tmp_path), small_disk():
        jobs[job]()


def test_a_folder_that_does_not_fit(tmp_path, monkeypatch):
    def no_space(*arguments, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "mkdir", no_space)
    with refused(tmp_path / "new/file"):
        write_atomically(tmp_path / "new/file", b"")
    with refused(tmp_path / "new"), writing(tmp_path / "new", Settings(), []):
        pass
