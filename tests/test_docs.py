"""The examples in the docs, run a page at a time in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python|toml)\n(.*?)^```", re.M | re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path):
    """A block whose first line names a file is saved as that. NICO_DOCS_VENV picks the install."""
    programs = Path(os.environ.get("NICO_DOCS_VENV", sys.prefix), "bin")
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    environment.pop("PYTHONPATH", None)
    for kind, code in BLOCK.findall(page.read_text()):
        if named := re.match(r"# (\S+\.(toml|py))\n", code):
            (tmp_path / named[1]).write_text(code, encoding="utf-8")
            continue
        command = ["bash", "-euc", code] if kind == "sh" else [programs / "python", "-c", code]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, code + done.stderr
        assert "EGL" not in done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
        assert (page.parent / target).exists()
