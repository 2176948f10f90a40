"""The examples in the docs, run a page at a time in an empty folder."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# commands.md is run by test_end_to_end.py, which goes on with the model that it trains.
EXAMPLES = [
    page
    for page in PAGES
    if re.search(r"^```(sh|python)$", page.read_text(), re.M) and page.name != "commands.md"
]


@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, run_page, tmp_path):
    run_page(page, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
        assert (page.parent / target).exists()
