"""A corpus that has been through Git on Windows, or a Mac."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from dataset.corpus import Corpus
from dataset.plumbing.folders import require_new
from dataset.summary import summarise
from dataset.verification import verify
from dataset.viewer import view_corpus
from pvae.exporting import export_nico2blocks
from pvae.run import Run

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copytree(STORED / "corpus-1", tmp_path / "copy"))


@pytest.mark.skipif(not shutil.which("git"), reason="git is not on PATH")
def test_a_clone_with_autocrlf_is_intact(copy, tmp_path):
    clone = tmp_path / "clone"
    alone = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    alone |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "core.autocrlf=true"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add"], ["clone", ".", clone]):
        subprocess.run([*git, *arguments], cwd=copy, env=alone, check=True, capture_output=True)
    info = clone / "meta/info.json"
    assert b"\r\n" in info.read_bytes()
    for location in (clone, clone.as_uri()):
        assert verify(location).ok and summarise(Corpus(location))
    info.write_bytes(info.read_bytes().replace(b"nico", b"niko"))
    assert "altered" in verify(clone).faults[0].message


def test_what_macos_leaves_is_no_fault(copy):
    for path in list(copy.rglob("*")):
        for litter in (f"._{path.name}", ".DS_Store"):
            path.with_name(litter).write_bytes(b"\0\5")
    assert verify(copy).ok


def test_what_macos_leaves_blocks_no_output(copy, tmp_path):
    for folder in (tmp_path / "page", tmp_path / "text"):
        folder.mkdir()
        (folder / ".DS_Store").touch()
        (folder / "._old").touch()
        require_new(folder)
    assert view_corpus(Corpus(copy), tmp_path / "page").is_file()
    export_nico2blocks(Corpus(copy), Run.load(STORED / "run-1"), tmp_path / "text")
    assert len(list(tmp_path.glob("text/target/vision_*/*/*"))) == len(Corpus(copy))
